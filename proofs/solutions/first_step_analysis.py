"""The equations of an absorbing Markov chain by its first roll: solved and checked.

With P(s, t) the chance of a move, each state s that leads to an end has

    p(s) = sum of P(s, t) p(t)              the chance of some goals; 1 at those, 0 at other ends
    q(s) = sum of P(s, t) q(t)              the same, where the goals are those of a condition
    m(s) = 1 + sum of P(s, t) m(t)          the mean number of rolls; 0 at every end
    u(s) = q(s) + sum of P(s, t) u(t)       the mean of the rolls, counted only if a goal is reached

So the mean number of rolls, given that a goal is reached, is u/q. The equations come from the
explored moves. The library's solver only proposes values, and the checker puts them in.
"""

from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from exactdice.arith.convert import is_sympy, public
from exactdice.arith.lazy import lazy
from exactdice.arith.rings import Element
from exactdice.arith.types import Rational
from exactdice.chains import EXACT, Model, RightSide
from exactdice.games import StateSpace
from exactdice.linalg import Vector
from exactdice.proofs import checker
from exactdice.proofs.checker import Node


class CheckedSolution(NamedTuple):
    """Proposed values of p, q, m or u, and the checker's fault with them; "" if it has none."""

    letter: Literal["p", "q", "m", "u"]
    values: Vector
    fault: str
    goals: frozenset[int] = frozenset()  # the ends that count, for all but m


def _reached_nodes(model: Model, start: Iterable[int]) -> dict[int, Node[Element]]:
    """Return the nodes that the start leads to, from the explored moves and with no solver."""
    reached: dict[int, Node[Element]] = {}
    waiting = list(start)
    while waiting:
        node = waiting.pop()
        if node not in reached:
            reached[node] = Node([(target, weight, 0) for target, weight in model.row(node)])
            waiting += reached[node].targets()
    return reached


class FirstStepEquations:
    """The equations of the states that a game can reach. Any other counts as an end."""

    def __init__(self, space: StateSpace) -> None:
        self.space = space
        self._chain = space.chain.given(None)
        self.reached = _reached_nodes(space.chain.model, (x.node for x in space.chain.start))
        self.nodes = [self.reached.get(i, Node([])) for i in range(len(space.states))]
        self.stuck = checker.stuck(self.nodes)
        rolling = [i for i, node in enumerate(self.nodes) if node.moves]
        self.unknowns = [i for i in rolling if i not in self.stuck]
        self.start: dict[int, Element] = {}  # the weight of each node
        for node, weight, _ in self._chain.start:
            self.start[node] = self.start.get(node, 0) + self._chain.ring.lift(weight)

    def shown(self, letter: str) -> str:
        """Return the letter of an unknown: a capital, if a weight has a symbol of that name."""
        return self._capitals.get(letter, letter)

    @lazy
    def _capitals(self) -> dict[str, str]:
        names: set[str] = set()
        for weight in filter(is_sympy, self._chain.model.weights):
            names.update(map(str, weight.free_symbols))
        return {name: name.upper() for name in names}

    def chances(self, letter: Literal["p", "q"], goals: Collection[int]) -> CheckedSolution:
        """Return the chances of these ends."""
        values = self._chain.given(goals).condition_chances(EXACT)
        if values is None:
            raise RuntimeError("a chain under a condition has the chances of it")
        given = {goal: 1 for goal in goals if goal in self.reached}
        numerators = self._reached_numerators(values)
        fault = checker.chain_fault(self.nodes, numerators, given, values.denominator)
        return CheckedSolution(letter, values, fault, frozenset(goals))

    def rolls(self, condition: CheckedSolution | None) -> CheckedSolution:
        """Return m; or u, for the chances q of a condition."""
        letter: Literal["m", "u"] = "m"
        gains = Vector([1] * len(self.nodes))  # what a roll counts at each node
        goals = None
        if condition is not None:
            letter = "u"
            gains = condition.values
            goals = condition.goals
        right = gains.scaled(self._chain.fundamental.totals)
        # Under this key the game's duration keeps the same solution.
        values = self._chain.values(RightSide(("rolls", goals), lambda: right), EXACT)
        nodes = []
        for node, gain in zip(self.nodes, gains.numerators, strict=True):
            nodes.append(Node([(target, weight, gain) for target, weight, _ in node.moves]))
        unit = values.denominator // gains.denominator
        fault = checker.chain_fault(nodes, self._reached_numerators(values), {}, unit)
        return CheckedSolution(letter, values, fault, goals or frozenset())

    def _reached_numerators(self, values: Vector) -> list[Element]:
        numerators: list[Element] = [0] * len(self.nodes)
        for node in self.reached:
            numerators[node] = values.numerators[node]
        return numerators

    def at_start(self, solution: CheckedSolution, condition: CheckedSolution | None) -> Rational:
        """Return the mean of the values over the start, divided by the chance of the condition."""
        numerator, denominator = self._start_mean(solution.values)
        if condition is not None:
            chance_numerator, chance_denominator = self._start_mean(condition.values)
            numerator = numerator * chance_denominator
            denominator = denominator * chance_numerator
        return self.quotient(numerator, denominator)

    def _start_mean(self, values: Vector) -> tuple[Element, Element]:
        """Return a numerator and a denominator."""
        numerator: Element = 0
        total: Element = 0
        for node, weight in self.start.items():
            numerator += weight * values.numerators[node]
            total += weight
        return numerator, values.denominator * total

    def quotient(self, numerator: Element, denominator: Element) -> Rational:
        """Return the quotient of two weights, as a fraction or an expression."""
        ring = self._chain.ring
        return public(ring.exact(ring.quotient(ring.lift(numerator), ring.lift(denominator))))
