"""The equations of an absorbing Markov chain by its first roll: solved, checked and written down.

With P(s, t) the chance of a move, each state s that leads to an end has

    p(s) = sum of P(s, t) p(t)              the chance of some goals; 1 at those, 0 at other ends
    m(s) = 1 + sum of P(s, t) m(t)          the mean number of rolls; 0 at every end
    u(s) = p(s) + sum of P(s, t) u(t)       the mean of the rolls, counted only if a goal is reached

So the mean number of rolls, given that a goal is reached, is u/p. The equations come from the
explored moves. The library's solver only proposes values, and the checker puts them in.
"""

from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from exactdice.arith.convert import public
from exactdice.arith.rings import Element
from exactdice.arith.types import Rational
from exactdice.chains import EXACT, Model, RightSide
from exactdice.games import StateSpace
from exactdice.linalg import Vector
from exactdice.proofs import checker
from exactdice.proofs.algebra.proof import Proof
from exactdice.proofs.checker import Node
from exactdice.proofs.solutions.equation_text import (
    SHOWN,
    Printed,
    bracketed,
    equation,
    how_many,
    number_text,
    product_text,
    say,
    unknown_text,
)

_SUBSTITUTED_LENGTH = 60  # of a value, below which its equation is shown with the numbers in it


class CheckedSolution(NamedTuple):
    """Proposed values of p, m or u, and the checker's fault with them; "" if it has none."""

    letter: Literal["p", "m", "u"]
    values: Vector
    fault: str
    goals: frozenset[int] = frozenset()  # the ends at which the value is 1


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
        self._states = space.states
        self._chain = space.chain.given(None)
        self.reached = _reached_nodes(space.chain.model, (x.node for x in space.chain.start))
        self._nodes = [self.reached.get(i, Node([])) for i in range(len(space.states))]
        self.stuck = checker.stuck(self._nodes)

    def chances(self, goals: Collection[int]) -> CheckedSolution:
        """Return p, for these ends."""
        values = self._chain.given(goals).condition_chances(EXACT)
        if values is None:
            raise RuntimeError("a chain under a condition has the chances of it")
        given = {goal: 1 for goal in goals if goal in self.reached}
        numerators = self._reached_numerators(values)
        fault = checker.chain_fault(self._nodes, numerators, given, values.denominator)
        return CheckedSolution("p", values, fault, frozenset(goals))

    def rolls(self, condition: CheckedSolution | None) -> CheckedSolution:
        """Return m; or u, for the chances p of a condition."""
        letter: Literal["m", "u"] = "m"
        gains = Vector([1] * len(self._nodes))  # what a roll counts at each node
        goals = None
        if condition is not None:
            letter = "u"
            gains = condition.values
            goals = condition.goals
        right = gains.scaled(self._chain.fundamental.totals)
        # Under this key the game's duration keeps the same solution.
        values = self._chain.values(RightSide(("rolls", goals), lambda: right), EXACT)
        nodes = []
        for node, gain in zip(self._nodes, gains.numerators, strict=True):
            nodes.append(Node([(target, weight, gain) for target, weight, _ in node.moves]))
        unit = values.denominator // gains.denominator
        fault = checker.chain_fault(nodes, self._reached_numerators(values), {}, unit)
        return CheckedSolution(letter, values, fault)

    def _reached_numerators(self, values: Vector) -> list[Element]:
        numerators: list[Element] = [0] * len(self._nodes)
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
        return self._quotient(numerator, denominator)

    def _start_mean(self, values: Vector) -> tuple[Element, Element]:
        """Return a numerator and a denominator."""
        numerator: Element = 0
        total: Element = 0
        for entry in self._chain.start:
            weight = self._chain.ring.lift(entry.weight)
            numerator += weight * values.numerators[entry.node]
            total += weight
        return numerator, values.denominator * total

    def _quotient(self, numerator: Element, denominator: Element) -> Rational:
        ring = self._chain.ring
        return public(ring.exact(ring.quotient(ring.lift(numerator), ring.lift(denominator))))

    # Writing them down

    def show(self, solution: CheckedSolution, meaning: str, proof: Proof) -> None:
        """Add the steps with the equations, their solution, and the check."""
        unknowns = [i for i in range(len(self._nodes)) if self._has_equation(i)]
        equations = []
        solved = []
        substituted: list[Printed] = []
        for node in unknowns[:SHOWN]:
            constants, onward = self._right_side(solution, node)
            unknown = self._unknown(solution.letter, node)
            value = self._value(solution, node)
            terms = [product_text(p, self._unknown(solution.letter, j)) for j, p in onward.items()]
            equations.append(equation(unknown, constants + terms))
            solved.append(equation(unknown, [value]))
            is_short = len(value.plain) < _SUBSTITUTED_LENGTH
            if not substituted and is_short and solution.letter != "u":
                terms = [
                    product_text(p, bracketed(self._value(solution, j))) for j, p in onward.items()
                ]
                substituted.append(equation(value, constants + terms))
        say(
            proof,
            f"Let {solution.letter}(s) be {meaning} from the state s. "
            f"By the first roll:{how_many(len(unknowns))}",
            equations,
        )
        say(proof, "These values solve the equations:", solved)
        _show_check(solution.fault, len(unknowns), substituted, proof)

    def _has_equation(self, node: int) -> bool:
        return bool(self._nodes[node].moves) and node not in self.stuck

    def _right_side(
        self, solution: CheckedSolution, node: int
    ) -> tuple[list[Printed], dict[int, Rational]]:
        """Return the constant terms of an equation, and the factor of each unknown."""
        weights: dict[int, Element] = {}
        for target, weight, _ in self._nodes[node].moves:
            weights[target] = weights.get(target, 0) + weight
        total = sum(weights.values())
        constants = []
        if solution.letter == "m":
            constants.append(number_text(1))
        elif solution.letter == "u":
            constants.append(self._unknown("p", node))
        to_goals = sum(weight for target, weight in weights.items() if target in solution.goals)
        if to_goals:
            constants.append(number_text(self._quotient(to_goals, total)))
        onward = {}
        for target, weight in weights.items():
            if self._has_equation(target):
                onward[target] = self._quotient(weight, total)
        return constants, onward

    def _unknown(self, letter: str, node: int) -> Printed:
        return unknown_text(letter, self._states[node])

    def _value(self, solution: CheckedSolution, node: int) -> Printed:
        values = solution.values
        return number_text(self._quotient(values.numerators[node], values.denominator))


def _show_check(fault: str, count: int, substituted: list[Printed], proof: Proof) -> None:
    if fault:
        say(proof, f"The check fails: {fault}.", substituted, holds=False)
        return
    if count == 1:
        reason = "Put in, they make the equation hold exactly."
    else:
        reason = f"Put in, they make each of the {count:,} equations hold exactly."
    if substituted:
        reason += " For the first:"
    say(proof, reason, substituted)
