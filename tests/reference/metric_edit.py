"""The metric-based edit distances: each by its recurrence, and by trying every edit sequence."""

import math
from functools import cache
from itertools import combinations, pairwise


def path_length(places, ground):
    return sum(ground(p, q) for p, q in pairwise(places))


def metric_edit_insert_first(a, b, *, ground=math.dist):
    """Twice the length of the shortest interleaving, less the lengths of both strings."""
    n, m = len(a), len(b)
    # The shortest interleavings of a[:i] and b[:k] that end with a place of a, and of b.
    ends_in_a, ends_in_b = {(1, 0): 0.0}, {(0, 1): 0.0}

    def extended(i, k, place):
        return min(
            ends_in_a[i, k] + ground(a[i - 1], place) if i else math.inf,
            ends_in_b[i, k] + ground(b[k - 1], place) if k else math.inf,
        )

    for i in range(n + 1):
        for k in range(m + 1):
            if i and i + k > 1:
                ends_in_a[i, k] = extended(i - 1, k, a[i - 1])
            if k and i + k > 1:
                ends_in_b[i, k] = extended(i, k - 1, b[k - 1])
    shortest = min(ends_in_a[n, m], ends_in_b[n, m])
    return max(0.0, 2 * shortest - path_length(a, ground) - path_length(b, ground))


def metric_edit_any(a, b, *, ground=math.dist):
    """The triangulation recurrence: f has a[i] just before b[k], and g has it just after."""
    r = [[ground(p, q) for q in b] for p in a]
    f, g = {}, {}
    for i in range(len(a)):
        for k in range(len(b)):
            here = r[i][k]
            to_f, to_g = [here], [here]
            if i:
                to_f.append(f[i - 1, k] + here - r[i - 1][k])
                to_g.append(g[i - 1, k] - here + r[i - 1][k])
            if k:
                to_f.append(f[i, k - 1] - here + r[i][k - 1])
                to_g.append(g[i, k - 1] + here - r[i][k - 1])
            to_f += [g[i, h] + r[i][h] + here - 2 * ground(b[h], b[k]) for h in range(k)]
            to_g += [f[h, k] + r[h][k] + here - 2 * ground(a[h], a[i]) for h in range(i)]
            f[i, k], g[i, k] = min(to_f), min(to_g)
    best = min(min(f[i, k], g[i, k]) + r[i][k] for i, k in f)
    return max(0.0, path_length(a, ground) + path_length(b, ground) + best)


def metric_edit_any_brute_force(a, b, *, ground=math.dist):
    """Every interleaving and every order of edits: for up to about eight places in all."""
    return min(_cheapest_order(*merge, ground, insert_first=False) for merge in _merges(a, b))


def metric_edit_insert_first_brute_force(a, b, *, ground=math.dist):
    """The same, with no deletion until every insertion is made."""
    return min(_cheapest_order(*merge, ground, insert_first=True) for merge in _merges(a, b))


def _merges(a, b):
    """Each interleaving's places, with the slots that hold a's."""
    slots = range(len(a) + len(b))
    for old in combinations(slots, len(a)):
        from_a, from_b = iter(a), iter(b)
        yield [next(from_a if slot in old else from_b) for slot in slots], frozenset(old)


def _cheapest_order(places, old, ground, insert_first):
    new = frozenset(range(len(places))) - old

    @cache
    def length(present):
        return path_length([places[slot] for slot in sorted(present)], ground)

    @cache
    def cost_to_finish(present):
        if present == new:
            return 0.0
        results = [present | {slot} for slot in new - present]
        if len(present) > 1 and not (insert_first and results):
            results += [present - {slot} for slot in old & present]
        return min(abs(length(r) - length(present)) + cost_to_finish(r) for r in results)

    return cost_to_finish(old)
