"""The steps of the ready rules, just as they are played. The last arguments are state and face."""

import itertools

from exactdice.arith.convert import Exact
from exactdice.die.weights import Face
from exactdice.games.rule import State, Stop

Tally = frozenset[tuple[Face, int]]  # (face, k) is in it once the face has come up k times


def run(length: int, last: tuple[Face, int], face: Face) -> State:
    """Count how often in a row the last face has come up."""
    count = last[1] + 1 if face == last[0] else 1
    return Stop(face) if count == length else (face, count)


def count_face(times: int, wanted: Face, count: int, face: Face) -> State:
    """Count one face."""
    count += face == wanted
    return Stop(wanted) if count == times else count


def count_any(times: int, tally: Tally, face: Face) -> State:
    """Count every face, until one is complete."""
    count = _next_count(tally, face)
    return Stop(face) if count == times else tally | {(face, count)}


def collect(needed: int, times: int, tally: Tally, face: Face) -> State:
    """Count every face, until all are complete."""
    if (face, times) in tally:
        return tally
    return Stop() if len(tally) + 1 == needed else tally | {(face, _next_count(tally, face))}


def _next_count(tally: Tally, face: Face) -> int:
    return next(count for count in itertools.count(1) if (face, count) not in tally)


def total(target: Exact, so_far: Exact, face: Exact) -> State:
    """Add the face."""
    after = so_far + face
    return Stop(after) if after >= target else after


def ruin(goal: Exact, purse: Exact, face: Exact) -> State:
    """Add the face, between two walls."""
    after = purse + face
    return after if 0 < after < goal else Stop(after)
