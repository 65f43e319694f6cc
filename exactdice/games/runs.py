"""Rolls until some face comes up several times in a row. Faces of one weight are lumped."""

from collections.abc import Mapping

from exactdice.arith.convert import Exact
from exactdice.die import Die
from exactdice.games.rule import State, Stop

_SAME = -1


class LumpedRun:
    """The state is (the class of the last face, its run). A roll repeats it or picks a class."""

    start = (None, 0)

    def __init__(self, length: int, counts: Mapping[Exact, int]) -> None:
        self._length, self._classes = length, list(counts.items())

    def die(self, state: State) -> Die:
        """Return the die over the classes, and over the same face again."""
        table = {k: w * (count - (k == state[0])) for k, (w, count) in enumerate(self._classes)}
        return Die(table if state[0] is None else {_SAME: self._classes[state[0]][0], **table})

    def step(self, state: State, roll: int) -> State:
        """Return the next state, or stop with the weight of the face."""
        kind, run = (state[0], state[1] + 1) if roll == _SAME else (roll, 1)
        return Stop(self._classes[kind][0]) if run == self._length else (kind, run)
