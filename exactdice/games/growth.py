"""The limits on a state space while it grows, so that a rule without a bound is refused soon.

Counting the states is not enough. A rule may keep its whole history in the state, or a number that
doubles on each roll, and then memory runs out first. So the bytes of the states are estimated too.
"""

import numbers
import sys
from collections.abc import Sequence
from typing import NamedTuple

from exactdice import limits
from exactdice.arith.text import brief
from exactdice.errors import LimitError
from exactdice.games.rule import State, Stop

_LAST_INDEX = 2**31 - 1  # of a flat array
_WORD_BITS = 64  # a number up to this length costs nothing more than its place
_SHARED_CHARACTERS = 16  # shorter text is a name that many states share


class Weighed(NamedTuple):
    """So many of the first states fill about so many bytes."""

    states: int = 0
    bytes: int = 0


class GrowthLimits:
    """Every limit grows with `max_states`. The first state tells how long a usual one is."""

    def __init__(self, max_states: int, advice: str, first_state: State) -> None:
        self._max_states = max_states
        self._advice = advice
        self._room = max(max_states, limits.STATES)
        first_size = _size(first_state, self._room * limits.BYTES_PER_STATE)
        self._longest = self._room * limits.LONGEST_STATE // limits.STATES + 4 * first_size

    def check_bytes(self, states: Sequence[State], earlier: Weighed) -> Weighed:
        """Take each state since the earlier weighing to be as long as the last. Return the sum."""
        last_size = _size(states[-1], self._longest)
        total = earlier.bytes + last_size * (len(states) - earlier.states)
        if last_size > self._longest:
            raise self._refusal(states, "states that grow past", self._longest, " bytes")
        most = self._room * limits.BYTES_PER_STATE
        if total > most:
            raise self._refusal(states, "states that fill more than", most, " bytes")
        return Weighed(len(states), total)

    def check_counts(self, states: Sequence[State], rolling: int, moves: int, others: int) -> None:
        """Check the numbers of states that roll, of moves, and of choices and Stops."""
        if rolling > self._max_states:
            raise self._refusal(states, "more states than", self._max_states)
        if moves > self._room * limits.MOVES_PER_STATE:
            raise self._refusal(states, "more moves than", self._room * limits.MOVES_PER_STATE)
        if others > 4 * self._room:
            raise self._refusal(states, "more choices and outcomes than", 4 * self._room)

    def check_turn_moves(self, states: Sequence[State], moves: int) -> None:
        """Check the number of moves with which turns end."""
        most = min(self._room * limits.TURN_MOVES_PER_STATE, _LAST_INDEX)
        if moves > most:
            raise self._refusal(states, "more readings in its turns than", most)

    def check_unfolded_moves(self, moves: int) -> None:
        """Check the number of moves that the turns have as ordinary choices and rolls."""
        limits.Limit(self._room * limits.MOVES_PER_STATE, "moves").check(
            moves,
            "with a cycle, several players or average=True, each keep is a choice, so the game",
            "raise max_states, or " + limits.FEWER_STATES,
        )

    def _refusal(
        self, states: Sequence[State], excess: str, most: int, unit: str = ""
    ) -> LimitError:
        first_and_last = [*states[:3], *states[3:][-2:]]
        shown = ", ".join(brief(state) for state in first_and_last if not isinstance(state, Stop))
        cause = f"the game has {excess} the limit of {most:,}{unit}, such as {shown}"
        return LimitError(cause, self._advice, most)


def _size(state: State, most: int) -> int:
    """Estimate the bytes of a state, until they pass `most`.

    A long number counts a byte for each bit, since powers of 2 collide in a dict.
    """
    size = 0
    parts = [state]
    while parts and size <= most:
        part = parts.pop()
        if isinstance(part, int | numbers.Rational):
            bits = int(part.numerator).bit_length() + int(part.denominator).bit_length()
            if bits > _WORD_BITS:
                size += bits
        elif isinstance(part, tuple | frozenset):
            size += sys.getsizeof(part)
            parts.extend(part)
        elif not isinstance(part, str) or len(part) > _SHARED_CHARACTERS:
            size += sys.getsizeof(part)
    return size
