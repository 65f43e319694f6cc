"""What `BestPlay` asks of a solver: the answers at the numbered nodes of a `DecisionSpace`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, TypeAlias

from exactdice.arith.lazy import lazy
from exactdice.games.decision_space import DecisionSpace
from exactdice.games.rule import Stop
from exactdice.games.state_space import StateSpace

Worth: TypeAlias = Any  # a Fraction, math.inf or -math.inf; with `players`, a tuple of those
CertifiedWorth: TypeAlias = Any  # the same, with a Real for each Fraction


class Adviser(ABC):
    """An option is known by its place among those of its choice. Nothing is solved until asked."""

    space: DecisionSpace

    @abstractmethod
    def value(self) -> Worth:
        """Return the value of the start."""

    @abstractmethod
    def value_at(self, node: int) -> Worth:
        """Return the value of a state."""

    @abstractmethod
    def certified_value(self) -> CertifiedWorth:
        """Return the value of the start, without its fraction where that is faster."""

    @abstractmethod
    def certified_value_at(self, node: int) -> CertifiedWorth:
        """Return the value of a state, without its fraction where that is faster."""

    @abstractmethod
    def values(self, node: int) -> Sequence[Worth]:
        """Return the value of each option of a choice."""

    @abstractmethod
    def best(self, node: int) -> Sequence[int]:
        """Return the best options of a choice, in order."""

    @abstractmethod
    def policy(self, node: int) -> int:
        """Return the option to take at a choice, whoever has come to it."""

    def policy_on_side(self, node: int, side: int) -> int:
        """Return the option to take after an even (0) or an odd (1) number of swaps."""
        return self.policy(node)

    @abstractmethod
    def stop_at(self, node: int, side: int) -> Stop:
        """Return the outcome that an end has in the game under the policy."""

    @abstractmethod
    def prepare(self, *, everywhere: bool) -> None:
        """Work out many choices at once: all, or those that the start meets."""

    @lazy
    def game_space(self) -> StateSpace:
        """The chain under the policy."""
        self.prepare(everywhere=False)
        return self.space.under_policy(self.policy_on_side, self.stop_at)

    def solution(self) -> Any:
        """Return, as plain data, what a pickle keeps of the work that is done."""
        return None

    def take_over(self, solution: Any) -> None:  # noqa: B027
        """Go on from what `solution` returned. It may have come from another kind of adviser."""
