"""The chain workloads, each as the arguments of a Game."""

import random

from exactdice import Stop


def board(n):
    """Snakes and ladders: stay put on an overshoot, and take a jump once, on landing."""
    r = random.Random(1)
    jumps = {s: r.randrange(1, n) for s in r.sample(range(1, n), n // 10)}

    def step(square, face):
        landed = square + face
        if landed > n:
            return square
        return Stop() if landed == n else jumps.get(landed, landed)

    return step, 0, dict.fromkeys(range(1, 7), 1)


def grid(m):
    """A walk in four directions, until it reaches the edge."""

    def step(point, way):
        x, y = point[0] + way[0], point[1] + way[1]
        return (x, y) if 0 < x < m and 0 < y < m else Stop()

    return step, (m // 2, m // 3), dict.fromkeys([(1, 0), (-1, 0), (0, 1), (0, -1)], 1)


def ruin(n):
    """Of six faces, three go up, two go down and one stays."""
    return (lambda s, f: s + f if 0 < s + f < n else Stop()), n // 2, {1: 3, -1: 2, 0: 1}


def collect(k):
    """See every face of a loaded die, as a plain game on sets."""

    def step(seen, face):
        after = seen | {face}
        return Stop() if len(after) == k else after

    return step, frozenset(), {i: 1 + i % 3 for i in range(k)}
