"""Measures that match, skip or count the elements of two sequences."""

import math
import operator


def edit(a, b, normalize=False):
    edits = len(a) + len(b) - 2 * _longest_common(a, b, operator.eq)
    return edits / (len(a) + len(b)) if normalize else float(edits)


def jaccard(a, b, shingle=2):
    def shingles(places):
        starts = range(max(1, len(places) - shingle + 1))
        return {tuple(places[start : start + shingle]) for start in starts}

    return 1 - len(shingles(a) & shingles(b)) / len(shingles(a) | shingles(b))


def erp(a, b, reference, *, ground=math.dist):
    return _cheapest_alignment(a, b, match=ground, skip=lambda point: ground(point, reference))


def edr(a, b, tolerance, *, ground=math.dist):
    return _cheapest_alignment(a, b, match=lambda p, q: ground(p, q) > tolerance, skip=lambda _: 1)


def lcss(a, b, tolerance, *, ground=math.dist):
    common = _longest_common(a, b, lambda p, q: ground(p, q) <= tolerance)
    return 1 - common / min(len(a), len(b))


def _longest_common(a, b, same):
    return -_cheapest_alignment(a, b, match=lambda p, q: -int(same(p, q)), skip=lambda _: 0)


def _cheapest_alignment(a, b, match, skip):
    cost = {}
    for i in range(len(a) + 1):
        for j in range(len(b) + 1):
            options = []
            if i:
                options.append(cost[i - 1, j] + skip(a[i - 1]))
            if j:
                options.append(cost[i, j - 1] + skip(b[j - 1]))
            if i and j:
                options.append(cost[i - 1, j - 1] + match(a[i - 1], b[j - 1]))
            cost[i, j] = min(options, default=0.0)
    return float(cost[len(a), len(b)])
