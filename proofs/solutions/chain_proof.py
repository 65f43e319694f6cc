"""The proof for a Game: the library solves, the checker checks, and this writes it down."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import public
from exactdice.arith.rings import INTEGERS
from exactdice.arith.text import brief
from exactdice.arith.types import Exact
from exactdice.chains import EXACT, Model, RightSide
from exactdice.die import as_key
from exactdice.errors import DiceError
from exactdice.games import Game, Stop, state_space_of
from exactdice.linalg import Vector
from exactdice.proofs import checker
from exactdice.proofs.algebra.proof import Proof
from exactdice.proofs.checker import Node
from exactdice.proofs.solutions.equation_text import (
    SHOWN,
    claimed_value,
    concluded,
    equation,
    how_many,
    is_same,
    number_text,
    say,
    term_text,
    unknown_text,
)
from exactdice.proofs.verdict import Verdict

Claims = dict[str, tuple[Exact, Exact]]  # by name: what is claimed, and what is proved


def _reached(model: Model, start: Iterable[int]) -> dict[int, Node]:
    """Return the nodes that the start leads to, from the explored moves and with no solver."""
    reached: dict[int, Node] = {}
    waiting = list(start)
    while waiting:
        node = waiting.pop()
        if node not in reached:
            reached[node] = Node([(target, weight, 0) for target, weight in model.row(node)])
            waiting += (target for target, _, _ in reached[node].moves)
    return reached


class Working:
    """The first-step equations of a Game, on the states that it can reach.

    The equations come from the explored moves. `_chain` only proposes values for the checker.
    """

    def __init__(self, game: Game) -> None:
        board = state_space_of(game)
        self._game = game
        self._states = board.states
        self._chain = board.chain.given(None)
        self._ring = self._chain.ring
        self._reached = _reached(board.chain.model, (entry.node for entry in board.chain.start))
        self._nodes = [self._reached.get(i, Node([])) for i in range(len(board.states))]
        stops = [i for i, state in enumerate(board.states) if isinstance(state, Stop)]
        self._kept = None
        if game._kept is not None:
            stops = [i for i in stops if board.states[i].outcome in game._kept]
            self._kept = frozenset(stops)
        self._ends = [i for i in stops if i in self._reached]
        self._stuck = checker.stuck(self._nodes)
        self._open = [
            i for i, node in enumerate(self._nodes) if node.moves and i not in self._stuck
        ]
        self._proof = Proof("")

    def _exact(self, top: Any, bottom: Any) -> Exact:
        return public(
            self._ring.exact(self._ring.quotient(self._ring.lift(top), self._ring.lift(bottom)))
        )

    def _at_start(self, values: Vector) -> tuple[Any, Any]:
        start = [(node, self._ring.lift(weight)) for node, weight, _ in self._chain.start]
        top = sum(weight * values.numerators[node] for node, weight in start)
        return top, values.denominator * sum(weight for _, weight in start)

    def _show(
        self,
        letter: str,
        meaning: str,
        values: Vector,
        fault: str,
        constant: Callable[[int], list[tuple[str, str]]],
        ends: Mapping[int, int],
    ) -> None:
        """Write down the equations, their solution and the substitution."""
        equations, solved, substituted = [], [], list[tuple[str, str]]()
        for i in self._open[:SHOWN]:
            merged: dict[int, Any] = {}
            for j, weight, _ in self._nodes[i].moves:
                merged[j] = merged.get(j, 0) + weight
            total, name = sum(merged.values()), unknown_text(letter, self._states[i])
            won = sum(w for j, w in merged.items() if j in ends)
            known = constant(i) + [number_text(self._exact(won, total))] * bool(won)
            onward = [
                (self._exact(w, total), j)
                for j, w in merged.items()
                if self._nodes[j].moves and j not in self._stuck
            ]
            equations.append(
                equation(
                    name,
                    known
                    + [term_text(p, unknown_text(letter, self._states[j])) for p, j in onward],
                )
            )
            own = number_text(self._exact(values.numerators[i], values.denominator))
            solved.append(equation(name, [own]))
            if not substituted and len(own[0]) < 60 and letter != "u":
                others = [
                    (p, number_text(self._exact(values.numerators[j], values.denominator)))
                    for p, j in onward
                ]
                substituted.append(
                    equation(
                        own,
                        known
                        + [term_text(p, (f"({a})", rf"\left({b}\right)")) for p, (a, b) in others],
                    )
                )
        count = len(self._open)
        say(
            self._proof,
            f"Let {letter}(s) be {meaning} from the state s. By the first roll:{how_many(count)}",
            True,
            equations,
        )
        say(self._proof, "These values solve the equations:", True, solved)
        reason = (
            f"Put in, they make {'the' if count == 1 else f'each of the {count:,}'} "
            f"equation{'s' * (count != 1)} hold exactly"
        )
        say(
            self._proof,
            f"The check fails: {fault}."
            if fault
            else reason + (". For the first:" if substituted else "."),
            not fault,
            substituted,
        )

    def _chances(
        self, goals: Sequence[int], meaning: str, *, is_shown: bool = True
    ) -> tuple[Vector, str]:
        values = self._chain.given(goals).condition_chances(EXACT)
        given = {goal: 1 for goal in goals if goal in self._reached}
        if values is None:
            raise DiceError("a chain with goals has no chances of them")
        fault = checker.chain_fault(self._nodes, self._own(values), given, values.denominator)
        if is_shown:
            self._show("p", f"the chance {meaning}", values, fault, lambda _: [], given)
        return values, fault

    def _own(self, values: Vector) -> list[Any]:
        own = [0] * len(self._nodes)
        for node in self._reached:
            own[node] = values.numerators[node]
        return own

    def _mean(self, condition: Vector | None) -> Exact:
        if condition is None and self._stuck:
            state = brief(self._states[min(self._stuck)])
            say(
                self._proof,
                f"The play can come to the state {state}, from which no Stop "
                "can be reached. So the mean number of rolls is infinite.",
            )
            return math.inf
        each, totals = condition or Vector([1] * len(self._nodes)), self._chain.fundamental.totals
        right = Vector(
            [total * top for total, top in zip(totals, each.numerators, strict=True)],
            each.denominator,
        )
        values = self._chain.values(RightSide(("rolls", self._kept), lambda: right), EXACT)
        nodes = [
            Node([(j, w, each.numerators[i]) for j, w, _ in node.moves])
            for i, node in enumerate(self._nodes)
        ]
        fault = checker.chain_fault(
            nodes, self._own(values), {}, values.denominator // each.denominator
        )
        top, bottom = self._at_start(values)
        if condition is None:
            self._show("m", "the mean number of rolls", values, fault, lambda _: [("1", "1")], {})
            return self._exact(top, bottom)
        meaning = "the mean of (the number of rolls if the condition is met, else 0)"
        self._show("u", meaning, values, fault, lambda i: [unknown_text("p", self._states[i])], {})
        chance, scale = self._at_start(condition)
        return self._exact(top * scale, bottom * chance)

    def _outcomes(
        self, wanted: Sequence[Hashable], condition: Vector | None
    ) -> dict[Hashable, Exact]:
        ends = {self._states[end].outcome: end for end in self._ends}
        chance, scale = self._at_start(condition) if condition else (1, 1)
        found: dict[Hashable, Exact] = {}
        if sum(not node.moves for node in self._reached.values()) == 1 and not self._stuck:
            return {outcome: mpq(outcome in ends) for outcome in wanted}
        limits.STEPS.check(
            20 * len(wanted) * len(self._chain.model.targets),
            "the proof of every outcome",
            "name some with outcomes=",
        )
        faults: list[str] = []
        for outcome in wanted:
            if outcome not in ends:
                say(
                    self._proof,
                    f"No roll leads to {Stop(outcome)}"
                    + " under the condition" * bool(condition)
                    + ", so its chance is 0.",
                )
                found[outcome] = mpq(0)
                continue
            values, fault = self._chances(
                [ends[outcome]], f"of the outcome {brief(outcome)}", is_shown=not faults
            )
            faults.append(fault)
            top, bottom = self._at_start(values)
            found[outcome] = self._exact(top * scale, bottom * chance)
        if len(faults) > 1:
            say(
                self._proof,
                f"The other {len(faults) - 1:,} "
                f"outcome{'s are' if faults[2:] else ' is'} checked in the same way.",
                not any(faults),
            )
        return found

    def _hold_against(self, name: str, shown: Exact, proved: Exact) -> None:
        """Fail if the library's public answer is not the one that was proved."""
        if not is_same(shown, proved):
            say(self._proof, f"The library gives {number_text(shown)[0]} as {name}.", False)

    def _mean_claim(self, claim: Any, condition: Vector | None) -> Claims:
        """Return the claim about the mean; if there is none, the library's answer is the claim."""
        name = "the mean number of rolls"
        proved = self._mean(condition)
        shown = self._game.duration.mean
        self._hold_against(name, shown, proved)
        if claim is None:
            return {name: (shown, proved)}
        return {name: (claimed_value(claim), proved)}

    def _outcome_claims(self, claims: Mapping[Any, Any] | None, condition: Vector | None) -> Claims:
        """Return the claims about outcomes; if there are none, the library's are the claims."""
        shown = self._game.outcomes
        if claims is None:
            possible = [*(self._states[end].outcome for end in self._ends), *shown]
            claimed = {outcome: shown[outcome] for outcome in possible}
        else:
            claimed = {as_key(x): claimed_value(chance) for x, chance in claims.items()}
        found: Claims = {}
        for outcome, proved in self._outcomes(list(claimed), condition).items():
            name = f"the chance of the outcome {brief(outcome)}"
            self._hold_against(name, shown[outcome], proved)
            if name in found:  # long outcomes are cut short, and may then look alike
                name += f" (number {len(found) + 1})"
            found[name] = claimed[outcome], proved
        if claims is None and list(claimed) == [None] and not self._stuck:
            return {}  # that the game ends goes without saying
        return found

    def verdict(self, mean: Any, outcomes: Mapping[Any, Any] | None) -> Verdict:
        """Return the verdict on the claims, or on the game's own answers."""
        proof, is_own = self._proof, mean is None and outcomes is None
        condition = None
        if self._kept is not None:
            condition, _ = self._chances(sorted(self._kept), "that the condition is met")
        found: Claims = {}
        if is_own or mean is not None:
            found |= self._mean_claim(mean, condition)
        if is_own or outcomes is not None:
            found |= self._outcome_claims(outcomes, condition)
        left = " The other states lead to no Stop, and have the value 0." * bool(self._stuck)
        say(
            proof,
            "No other values solve them. Each of these states leads to "
            "a Stop. Where two solutions differ most, they would differ "
            "as much one roll on, and so at a Stop, where they agree." + left,
        )
        proof.cite(
            "The mean of a play is that of its first roll and of what follows (first-step analysis)"
        )
        symbols = self._ring is not INTEGERS
        return concluded(
            proof,
            found,
            f"the rule of {repr(self._game)[1:-1]}" + "; every weight is positive" * symbols,
        )
