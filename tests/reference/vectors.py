"""Arithmetic on tuples of any length."""


def as_points(curve):
    return [tuple(map(float, point)) for point in curve]


def minus(p, q):
    return tuple(x - y for x, y in zip(p, q, strict=True))


def dot(p, q):
    return sum(x * y for x, y in zip(p, q, strict=True))


def cross(p, q):
    return (p[1] * q[2] - p[2] * q[1], p[2] * q[0] - p[0] * q[2], p[0] * q[1] - p[1] * q[0])


def between(start, end, share):
    return tuple(x + share * (y - x) for x, y in zip(start, end, strict=True))


def foot(point, start, end):
    """How far along the line from `start` (0) to `end` (1) its nearest point to `point` lies."""
    step = minus(end, start)
    return dot(minus(point, start), step) / dot(step, step)
