"""The proof for a Game: the library solves, the checker checks, and this writes it down."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

from exactdice.proofs.checker import Node
from exactdice.proofs.verdict import Proof, Verdict
from exactdice.proofs.working import (
    SHOWN,
    claimed_value,
    concluded,
    equation,
    how_many,
    number_text,
    say,
    term_text,
    unknown_text,
)
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import Exact, public
from exactdice.arith.rings import INTEGERS
from exactdice.arith.text import brief
from exactdice.chains import Vector
from exactdice.die import as_key
from exactdice.games import Game, Stop, board_of
from exactdice.proofs import checker


class Working:
    """The first-step equations of a Game, on the states that it can reach."""

    def __init__(self, game: Game) -> None:
        board = board_of(game)
        self._name, self._states, self._kept = repr(game)[1:-1], board.states, board.chain.kept
        chain = self._chain = board.chain.given(None)
        self._ring, self._ends = chain.ring, board.chain.ends
        rows = (chain.model.row(i) if chain.reached[i] else () for i in range(len(board.states)))
        self._nodes = [Node([(j, w, 0) for j, w in row]) for row in rows]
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
        masses = self._chain.masses
        return sum(w * values.tops[i] for i, w in masses.items()), values.bottom * sum(
            masses.values()
        )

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
            own = number_text(self._exact(values.tops[i], values.bottom))
            solved.append(equation(name, [own]))
            if not substituted and len(own[0]) < 60 and letter != "u":
                others = [
                    (p, number_text(self._exact(values.tops[j], values.bottom))) for p, j in onward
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
        values, given = self._chain.given(goals).prospects(0), dict.fromkeys(goals, 1)
        assert values is not None
        fault = checker.chain_fault(self._nodes, self._own(values), given, values.bottom)
        if is_shown:
            self._show("p", f"the chance {meaning}", values, fault, lambda _: [], given)
        return values, fault

    def _own(self, values: Vector) -> list[Any]:
        return [
            top if is_in else 0 for top, is_in in zip(values.tops, self._chain.reached, strict=True)
        ]

    def _mean(self, condition: Vector | None) -> Exact:
        if condition is None and self._stuck:
            state = brief(self._states[min(self._stuck)])
            say(
                self._proof,
                f"The play can come to the state {state}, from which no Stop "
                "can be reached. So the mean number of rolls is infinite.",
            )
            return math.inf
        each, totals = condition or Vector([1] * len(self._nodes)), self._chain.flows.totals
        right = Vector(
            [total * top for total, top in zip(totals, each.tops, strict=True)], each.bottom
        )
        values = self._chain.values(("rolls", self._kept), lambda: right, 0)
        nodes = [
            Node([(j, w, each.tops[i]) for j, w, _ in node.moves])
            for i, node in enumerate(self._nodes)
        ]
        fault = checker.chain_fault(nodes, self._own(values), {}, values.bottom // each.bottom)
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
        if len(self._chain.ends) == 1 and not self._stuck:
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

    def verdict(self, mean: Any, outcomes: Mapping[Any, Any] | None) -> Verdict:
        """Return the verdict on the claims, or on the game's own answers."""
        proof, is_own = self._proof, mean is None and outcomes is None
        condition = (
            None
            if self._kept is None
            else self._chances(sorted(self._kept), "that the condition is met")[0]
        )
        found: dict[str, tuple[Exact, Exact]] = {}
        if is_own or mean is not None:
            own = self._mean(condition)
            found["the mean number of rolls"] = own if is_own else claimed_value(mean), own
        if is_own or outcomes is not None:
            claims = {as_key(x): claimed_value(chance) for x, chance in (outcomes or {}).items()}
            wanted = [self._states[end].outcome for end in self._ends] if is_own else list(claims)
            for outcome, own in self._outcomes(wanted, condition).items():
                if not is_own or outcome is not None or len(wanted) > 1 or self._stuck:
                    found[f"the chance of the outcome {brief(outcome)}"] = (
                        claims.get(outcome, own),
                        own,
                    )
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
            proof, found, f"the rule of {self._name}" + "; every weight is positive" * symbols
        )
