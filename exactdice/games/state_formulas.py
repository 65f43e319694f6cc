"""The chances after n rolls for a symbolic n, under the user's names for the states.

`chains.powers` does the mathematics, and is imported late, because it needs sympy.
"""

from collections.abc import Hashable
from typing import Any

from exactdice.arith.convert import is_sympy
from exactdice.arith.inputs import whole
from exactdice.arith.text import brief
from exactdice.arith.types import Expression
from exactdice.errors import DiceError
from exactdice.games.lazy_mapping import LazyMapping
from exactdice.games.rule import Stop
from exactdice.games.state_space import StateSpace
from exactdice.storing import recipe, stored_as

_SHOWN_STATES = 30  # the formulas of a larger game are not shown
_SHOWN_CHARACTERS = 300  # of one formula


def has_symbols(n: object) -> bool:
    """Tell whether a number of rolls is an expression with a symbol."""
    return is_sympy(n) and bool(n.free_symbols)


def rolls_without_symbols(n: object, reason: str) -> int:
    """Return a number of rolls, where a symbol is refused for this reason."""
    if has_symbols(n):
        raise DiceError(f"n must be a whole number here, got {brief(n)}: {reason}")
    return whole(n, "n")


@stored_as("formulas of states")
class StateFormulas(LazyMapping[Expression]):
    """The closed form of each state and Stop. An end state is found by its own name too."""

    def __init__(self, space: StateSpace, n: Expression) -> None:
        from exactdice.chains.powers import Powers

        if not n.is_Symbol:
            raise DiceError(
                f"n must be a whole number or a single symbol, got {brief(n)}; "
                "ask for a symbol, and substitute in the formulas"
            )
        nodes = {}
        for node in space.order:
            state = space.states[node]
            if space.chain.reached[node] or state not in space.end_states:  # else it names its Stop
                nodes[state] = node
        super().__init__(nodes, Powers(space.chain, n).formula, ("state", f"after {n} rolls"))
        self._space = space
        self._n = n

    def _key(self, state: Any) -> Any:
        if super().__contains__(state) or not isinstance(state, Hashable):
            return state
        if state in self._space.end_states:
            return Stop(state)
        return state

    def __getitem__(self, state: Hashable) -> Expression:
        return super().__getitem__(self._key(state))

    def __contains__(self, state: object) -> bool:
        return super().__contains__(self._key(state))

    def __reduce__(self) -> tuple[Any, ...]:
        return recipe(StateFormulas, self._space, self._n)

    def _rows(self, count: int) -> list[tuple[str, str]]:
        states = list(self._nodes)[:count]
        return [(brief(state), self._text(state)) for state in states]

    def _text(self, state: Hashable) -> str:
        """Return a formula for display. One that is cut short would mislead, so it is left out."""
        if len(self) > _SHOWN_STATES:
            return "<a formula>"  # each may take seconds to find
        try:
            text = str(self[state])
        except ValueError:  # it is past our limits, or past Python's on printing an integer
            return "<a long formula>"
        if len(text) > _SHOWN_CHARACTERS:
            return "<a long formula>"
        return text
