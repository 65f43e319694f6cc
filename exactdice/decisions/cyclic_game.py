"""One strongly connected component of a general-sum game, and what a policy is worth in it.

A move out of the component ends this smaller game, and has all later worth among its gains. Under a
policy, the values of each player solve one linear system, with a right side for each:

    total * v(s) = the sum over the moves that are made of weight * (gain + v(target))

A play that never stops is worth its gains. So v is 0 on a recurrent class that earns nothing. On a
class that earns, some total is no number.
"""

from collections.abc import Mapping, Sequence
from operator import mul
from typing import NamedTuple, TypeAlias

import gmpy2

from exactdice.arith.lazy import lazy
from exactdice.arith.types import Integer
from exactdice.chains.builder import model_of_rows
from exactdice.chains.model import Model
from exactdice.decisions.attractor import can_stop
from exactdice.linalg import Solver, System, Vector, as_integer, as_integers
from exactdice.linalg.elimination import Elimination
from exactdice.tuning import TUNING

Policy: TypeAlias = Mapping[int, int]  # the place of the option to take at each choice


class Shares(NamedTuple):
    """Player k gets numerators[k] / denominator. The denominator is positive."""

    numerators: Sequence[Integer]
    denominator: Integer

    def plus(self, gains: Sequence[Integer]) -> "Shares":
        """Return the shares with a whole number added to each."""
        if not any(gains):
            return self
        pairs = zip(self.numerators, gains, strict=True)
        return Shares([x + gain * self.denominator for x, gain in pairs], self.denominator)

    def over(self, divisor: Integer) -> "Shares":
        """Return each share divided by a positive number."""
        return Shares(self.numerators, self.denominator * divisor)

    def reduced(self) -> "Shares":
        """Return the same shares in lowest terms."""
        common = gmpy2.gcd(self.denominator, *self.numerators)
        return Shares([x // common for x in self.numerators], self.denominator // common)

    def equals(self, other: "Shares") -> bool:
        """Tell whether every player gets the same from both."""
        if self.denominator == other.denominator:
            return self.numerators == other.numerators
        pairs = zip(self.numerators, other.numerators, strict=True)
        return all(x * other.denominator == y * self.denominator for x, y in pairs)


class Move(NamedTuple):
    """A move of a `CyclicGame`."""

    target: int
    weight: int
    gains: Sequence[Integer]


class EndlessTotal(Exception):
    """From a node of the model, the play goes on for ever, and a player's total keeps changing.

    It may come from a tie if it leaves the total of one of those who choose there unchanged.
    """

    def __init__(self, node: int, player: int, may_come_from_tie: bool) -> None:
        super().__init__(node, player, may_come_from_tie)
        self.node = node
        self.player = player
        self.may_come_from_tie = may_come_from_tie


class CyclicGame:
    """Node i has the moves rows[i]. One more node, `outside`, is the end.

    `choosers` has the player of each choice, and `original_nodes` the nodes in the whole model.
    """

    def __init__(
        self,
        rows: Sequence[Sequence[Move]],
        choosers: Mapping[int, int],
        players: int,
        original_nodes: Sequence[int],
    ) -> None:
        self.outside = len(rows)
        self.rows = [*rows, []]
        self.choosers = choosers
        self.players = players
        self.original_nodes = original_nodes

    @lazy
    def targets(self) -> list[list[int]]:
        """Where the moves of each node lead."""
        return [[move.target for move in row] for row in self.rows]

    @lazy
    def is_always_left(self) -> bool:
        """Whether the play surely ends, whatever the players choose."""
        return len(can_stop(self.targets, needs_all=self.choosers)) == len(self.rows)

    @lazy
    def roll_earnings(self) -> dict[int, list[Integer]]:
        """The sum of weight * gain over the moves of each roll, for each player."""
        earnings = {}
        for node in range(self.outside):
            if node not in self.choosers:
                _, weights, gains = zip(*self.rows[node], strict=True)
                columns = zip(*gains, strict=True)
                earnings[node] = [sum(map(mul, weights, column)) for column in columns]
        return earnings

    def moves(self, policy: Policy, node: int) -> Sequence[Move]:
        """Return the moves that are made at a node."""
        if node in policy:
            return [self.rows[node][policy[node]]]
        return self.rows[node]

    def earnings(self, policy: Policy, player: int) -> list[Integer]:
        """Return a player's right side."""
        earnings: list[Integer] = [0] * len(self.rows)
        for node, earned in self.roll_earnings.items():
            earnings[node] = earned[player]
        for node, place in policy.items():
            earnings[node] = self.rows[node][place].gains[player]
        return earnings

    def earns(self, policy: Policy, node: int, player: int) -> bool:
        """Tell whether a move that is made at a node can change a player's total."""
        return any(move.gains[player] for move in self.moves(policy, node))

    def chain(self, policy: Policy) -> Model:
        """Return the Markov chain under a policy."""
        rows = []
        for node in range(len(self.rows)):
            rows.append([(move.target, move.weight) for move in self.moves(policy, node)])
        return model_of_rows(rows)

    def values(self, policy: Policy) -> list[Shares]:
        """Return the value of each node, over one denominator; or raise EndlessTotal."""
        system = self._system(policy, self._resting_nodes(policy))
        rights = [self.earnings(policy, player) for player in range(self.players)]
        solutions = _solutions(system, rights)
        denominators = [as_integer(solution.denominator) for solution in solutions]
        common = gmpy2.lcm(*denominators)
        columns = []
        for solution, denominator in zip(solutions, denominators, strict=True):
            factor = common // denominator
            columns.append([factor * x for x in as_integers(solution.numerators)])
        return [Shares(list(numerators), common) for numerators in zip(*columns, strict=True)]

    def _resting_nodes(self, policy: Policy) -> set[int]:
        """Return the end and the recurrent nodes, or raise EndlessTotal if one of those earns."""
        if self.is_always_left:
            return {self.outside}
        resting = {self.outside}
        for nodes in self.chain(policy).recurrent_classes:
            earners = []
            for player in range(self.players):
                if any(self.earns(policy, node, player) for node in nodes):
                    earners.append(player)
            if earners:
                choosers = {self.choosers[node] for node in nodes if node in self.choosers}
                may_come_from_tie = not choosers.issubset(earners)
                raise EndlessTotal(self.original_nodes[nodes[0]], earners[0], may_come_from_tie)
            resting.update(nodes)
        return resting

    def _system(self, policy: Policy, resting: set[int]) -> System:
        rows = []
        pivots = []
        for node in range(len(self.rows)):
            row = []
            pivot = 0
            if node not in resting:
                for target, weight, _ in self.moves(policy, node):
                    if target != node:
                        pivot += weight
                        if target not in resting:
                            row.append((target, weight))
            rows.append(row)
            pivots.append(pivot or 1)
        return System.of_rows(rows, pivots)


def _solutions(system: System, rights: Sequence[Sequence[Integer]]) -> list[Vector]:
    """Solve a system for several right sides. A small one does not repay a look at its graph."""
    if system.size <= TUNING.eliminated_nodes:
        elimination = Elimination(system)
        return [elimination.solve(right, range(system.size), transposed=False) for right in rights]
    solver = Solver(system)
    return [solver.exact(Vector(right), None, transposed=False) for right in rights]
