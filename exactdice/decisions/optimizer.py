"""The answers about a Markov decision process or a stochastic game: its value, and how to play.

In a game that swaps its players, the two are alike as long as a play that never stops is worth 1/2,
and no play has a chance of both infinities. Then a swap is only a sign. Otherwise the game is
unfolded, so that each node stands once for each player. The second cause shows only while solving,
so any question may have to start anew.
"""

import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

from gmpy2 import mpq

from exactdice.chains.model import Entry, Model
from exactdice.decisions.lazy_solution import PlayersDiffer, Undefined
from exactdice.decisions.scaling import Objective
from exactdice.decisions.solution import Decision, Solution, has_swaps
from exactdice.errors import DiceError

T = TypeVar("T")


class Optimizer:
    """A model with choices, its start, and what its players want.

    A value is a rational or an infinity. `side` is 1 while the players are swapped.
    """

    def __init__(self, model: Model, start: Sequence[Entry], objective: Objective) -> None:
        self._model = model
        self._start = start
        self._objective = objective
        self._lock = threading.RLock()
        is_unfolded = has_swaps(model, start) and objective.never != mpq(1, 2)
        self._solution = Solution(model, start, objective, is_unfolded=is_unfolded)

    def _ask(self, question: Callable[[Solution], T]) -> T:
        with self._lock:
            try:
                return question(self._solution)
            except PlayersDiffer:
                self._solution = Solution(
                    self._model, self._start, self._objective, is_unfolded=True
                )
                return question(self._solution)

    @property
    def are_players_apart(self) -> bool:
        """Whether the two sides of a swap have turned out not to be alike."""
        return self._solution.is_unfolded

    def value(self) -> mpq | float:
        """Return the value of the start, or raise Undefined."""
        return self._ask(Solution.value)

    def value_at(self, node: int) -> mpq | float:
        """Return the value of a node to the one who moves there, or raise Undefined."""
        return self._ask(lambda solution: solution.value_at(node))

    def is_proved_finite(self, *, everywhere: bool = False) -> bool:
        """Tell whether floats have shown that the start's value, or every value, is a number."""
        return self._ask(lambda solution: solution.is_proved_finite(everywhere))

    def values(self, node: int) -> list[mpq | float]:
        """Return the value of each option of a choice, to the one who makes it."""
        return self._ask(lambda solution: solution.values(node))

    def decide(self, node: int, side: int | None = None) -> Decision:
        """Return the decision at a choice, or raise Undefined."""
        decision = self.decision(node, side)
        if not decision.best:
            raise Undefined
        return decision

    def decision(self, node: int, side: int | None = None) -> Decision:
        """Return the decision at a choice, also where the value is undefined."""
        return self._ask(lambda solution: solution.decision(node, side))

    def policy(self, node: int) -> int:
        """Return the place of the option to take at a choice, whichever player makes it."""
        place = self.decide(node).policy
        if not self._solution.is_shared(node):
            return place
        others_place = self.decide(node, side=1).policy
        if self._ask(lambda solution: solution.may_take(node, 1, place)):
            return place
        if self._ask(lambda solution: solution.may_take(node, 0, others_place)):
            return others_place
        raise DiceError(
            "the two players need different policies here, since an endless play is not worth "
            "the same to both; `game` follows them"
        )

    def prepare(self, *, everywhere: bool) -> None:
        """Work out the choices that floats left open: all, or those that the start meets."""
        self._ask(lambda solution: solution.prepare(everywhere))
