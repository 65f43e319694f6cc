"""Write down the equations of a Game by its first roll, their solution, and the check."""

from collections.abc import Collection, Iterable

from exactdice.arith.rings import Element
from exactdice.arith.types import Rational
from exactdice.games import StateKind
from exactdice.proofs.algebra.proof import Proof
from exactdice.proofs.solutions.equation_text import (
    SHOWN,
    Printed,
    bracketed,
    equation,
    heading,
    number_text,
    product_text,
    say,
    say_solved,
    substitution_text,
    sum_text,
    unknown_text,
)
from exactdice.proofs.solutions.first_step_analysis import CheckedSolution, FirstStepEquations
from exactdice.proofs.solutions.lumping import Lumping, checked_lumping
from exactdice.proofs.solutions.names import one_of

_SUBSTITUTED_LENGTH = 60  # of a value, below which its equation is shown with the numbers in it


class FirstStepText:
    """Adds systems of equations to a proof, and tells the reader whenever their states change."""

    def __init__(self, equations: FirstStepEquations, kind: StateKind | None, proof: Proof) -> None:
        self._equations = equations
        self._kind = kind
        self._proof = proof
        self._lumping: Lumping | None = None  # that of the last system

    @property
    def has_equations(self) -> bool:
        """Whether any equation was written down."""
        return self._lumping is not None

    def show(self, solution: CheckedSolution, definition: str) -> str:
        """Add the steps for one system. Return its value at the start as a formula, like m(0)."""
        proof = self._proof
        if solution.fault:
            say(proof, f"The check fails: {solution.fault}.", holds=False)
            return ""
        if not self._equations.unknowns:
            if self._equations.stuck:
                say(proof, "The play starts at a Stop, or else it never comes to one.")
            else:
                say(proof, "The play starts at a Stop, so no roll is made.")
            return ""
        lumping = checked_lumping(self._equations, self._kind, solution.goals)
        self._introduce(lumping, solution.goals)
        system = _System(self._equations, solution, lumping)
        classes = lumping.classes()
        lines = [system.equation(node) for node in classes[:SHOWN]]
        say(proof, heading(f"{definition} By the first roll", len(classes), "equations"), lines)
        say_solved(proof, [system.solved(node) for node in classes[:SHOWN]], len(classes))
        reason = f"{substitution_text(len(classes))}."
        substituted = system.substituted(classes[0])
        if substituted and len(classes) == 1:
            reason += " It becomes:"
        elif substituted:
            reason += " The first becomes:"
        say(proof, reason, substituted)
        return system.at_start()

    def _introduce(self, lumping: Lumping, goals: Collection[int]) -> None:
        """Say what the states mean, and why the rule's own may be taken together."""
        last = self._lumping
        self._lumping = lumping
        if last is not None and last.meaning == lumping.meaning:
            return
        opening = "A state records"
        if last is not None:
            opening = "From here on, a state records"
        states = len(lumping.representatives)
        classes = len(lumping.classes())
        if classes < states:
            ending = "to stop"
            if goals:
                ending += f" with {one_of(self._equations.space.outcomes(goals))} as the outcome"
            say(
                self._proof,
                f"{opening} only {lumping.meaning}. This merges the {states:,} states that a play "
                f"can visit into {classes:,}. That is allowed, because states that are merged "
                f"have the same chance of each next state, and the same chance {ending}. "
                "This was checked exactly for all of them.",
            )
        elif lumping.meaning:
            say(self._proof, f"{opening} {lumping.meaning}.")
        elif last is not None:
            say(self._proof, "From here on, the states are the rule's own.")


class _System:
    """The equations of one solution, with one unknown for each class of states."""

    def __init__(
        self, equations: FirstStepEquations, solution: CheckedSolution, lumping: Lumping
    ) -> None:
        self._equations = equations
        self._solution = solution
        self._lumping = lumping
        self._is_lumped = len(lumping.classes()) < len(lumping.representatives)

    def equation(self, node: int) -> Printed:
        """Return the equation of a class."""
        terms = self._gain(node) + self._mean_of_unknowns(self._row(node))
        return equation(self._unknown(self._solution.letter, node), terms)

    def solved(self, node: int) -> Printed:
        """Return unknown = value."""
        return equation(self._unknown(self._solution.letter, node), [self._value(node)])

    def substituted(self, node: int) -> list[Printed]:
        """Return the equation with the values in it, unless that would tell a reader nothing."""
        value = self._value(node)
        constants, onward = self._split(self._row(node))
        if not onward or len(value.plain) >= _SUBSTITUTED_LENGTH or self._solution.letter == "u":
            return []
        terms = self._gain(node) + constants
        for target, chance in onward.items():
            term = self._value(target)
            if chance != 1:
                term = bracketed(term)
            terms.append(product_text(chance, term))
        return [equation(value, terms)]

    def at_start(self) -> str:
        """Return the mean of the unknowns over the start."""
        return sum_text(self._mean_of_unknowns(self._equations.start.items())).plain

    def _row(self, node: int) -> list[tuple[int, Element]]:
        return [(target, weight) for target, weight, _ in self._equations.nodes[node].moves]

    def _gain(self, node: int) -> list[Printed]:
        """Return what the first roll itself counts."""
        if self._solution.letter == "m":
            return [number_text(1)]
        if self._solution.letter == "u":
            return [self._unknown("q", node)]
        return []

    def _mean_of_unknowns(self, row: Iterable[tuple[int, Element]]) -> list[Printed]:
        terms, onward = self._split(row)
        for target, chance in onward.items():
            terms.append(product_text(chance, self._unknown(self._solution.letter, target)))
        return terms

    def _split(
        self, row: Iterable[tuple[int, Element]]
    ) -> tuple[list[Printed], dict[int, Rational]]:
        """Return the term of the ends that are worth 1, if any, and the chance of each class."""
        representatives = self._lumping.representatives
        weights: dict[int, Element] = {}
        to_goals: Element = 0
        total: Element = 0
        for target, weight in row:
            total += weight
            if target in representatives:
                first = representatives[target]
                weights[first] = weights.get(first, 0) + weight
            elif target in self._solution.goals:
                to_goals += weight
        constants = []
        if to_goals and self._solution.letter != "u":
            constants.append(number_text(self._equations.quotient(to_goals, total)))
        targets = list(weights)
        if self._is_lumped:
            targets.sort()  # the order of the faces means nothing for a class
        return constants, {j: self._equations.quotient(weights[j], total) for j in targets}

    def _unknown(self, letter: str, node: int) -> Printed:
        name = self._lumping.name_of(self._equations.space.states[node])
        return unknown_text(self._equations.shown(letter), name)

    def _value(self, node: int) -> Printed:
        values = self._solution.values
        return number_text(self._equations.quotient(values.numerators[node], values.denominator))
