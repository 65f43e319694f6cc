"""The chain workloads, each as the arguments of a Game."""

import functools
import itertools
import random
from collections import Counter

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


def risk(armies):
    """The attacker rolls up to three dice and the defender two, until one side is gone."""

    @functools.cache
    def losses(attack, defence):
        tally = Counter()
        for rolls in itertools.product(range(6), repeat=attack + defence):
            pairs = zip(sorted(rolls[:attack])[::-1], sorted(rolls[attack:])[::-1], strict=False)
            won = [a > d for a, d in pairs]
            tally[won.count(False), won.count(True)] += 1
        return dict(tally)

    def step(state, lost):
        after = state[0] - lost[0], state[1] - lost[1]
        return after if all(after) else Stop(after[0] > 0)

    return step, (armies, armies), lambda state: losses(min(3, state[0]), min(2, state[1]))


def lazy_walk(m):
    """A walk that stays put half the time, and at a wall. It never ends."""

    def step(point, way):
        x, y = point[0] + way[0], point[1] + way[1]
        return (x, y) if 0 <= x < m and 0 <= y < m else point

    return step, (0, 0), {(0, 0): 4, (1, 0): 1, (-1, 0): 1, (0, 1): 1, (0, -1): 1}


def tennis_set(first, second):
    """A set with a tie-break, point by point. The arguments are the chances to win on serve."""

    def step(state, is_won):
        games, lost_games, a, b = state
        a, b, goal = a + is_won, b + (not is_won), 7 if games == lost_games == 6 else 4
        if max(a, b) < goal or abs(a - b) < 2:
            back = 0 if min(a, b) < (4 if goal == 4 else 8) else 1 if goal == 4 else 2
            return games, lost_games, a - back, b - back
        games, lost_games = games + (a > b), lost_games + (b > a)
        is_over = max(games, lost_games) == 7 or (
            max(games, lost_games) == 6 and abs(games - lost_games) > 1
        )
        return Stop(a > b) if is_over else (games, lost_games, 0, 0)

    def die(state):
        games, lost_games, a, b = state
        turn = (a + b + 1) // 2 if games == lost_games == 6 else games + lost_games
        return {True: 1 - second, False: second} if turn % 2 else {True: first, False: 1 - first}

    return step, (0, 0, 0, 0), die
