"""The proof for a Game: its mean duration and the chances of its outcomes.

`first_step_analysis` gives the proved values. Each is held against the game's own public answer,
and against the user's claim if there is one.
"""

import math
from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from exactdice import limits
from exactdice.arith.rings import INTEGERS
from exactdice.die import Face, as_key
from exactdice.games import Game, Stop, state_space_of
from exactdice.proofs.algebra.expressions import ExpressionLike
from exactdice.proofs.algebra.proof import Proof
from exactdice.proofs.solutions.equation_text import (
    ExactOrInfinite,
    ValueClaim,
    claimed_value,
    conclude,
    is_same,
    number_text,
    say,
)
from exactdice.proofs.solutions.first_step_analysis import CheckedSolution, FirstStepEquations
from exactdice.proofs.solutions.first_step_text import FirstStepText
from exactdice.proofs.solutions.names import name_text, one_of, rule_text
from exactdice.proofs.verdict import Verdict

ClaimedChances: TypeAlias = Mapping[Face, ExpressionLike]

_STEPS_FOR_A_MOVE = 20  # to solve and check for one outcome


class _Proved(NamedTuple):
    """A value at the start, and its formula in the unknowns if those were written down."""

    value: ExactOrInfinite
    formula: str = ""


def game_verdict(
    game: Game, mean: ExpressionLike | None, outcomes: ClaimedChances | None
) -> Verdict:
    """Return the verdict on the claims; without any, on the game's own answers."""
    return _ChainProof(game).verdict(mean, outcomes)


class _ChainProof:
    """A Game's public answers, beside the values that its equations prove."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._space = state_space_of(game)
        self._equations = FirstStepEquations(self._space)
        self._proof = Proof("")
        self._text = FirstStepText(self._equations, game._state_kind, self._proof)
        self._condition_formula = ""  # the chance of the condition at the start, such as q(0)
        states = self._space.states
        stops = [node for node, state in enumerate(states) if isinstance(state, Stop)]
        self._kept = None  # the ends at which the game's condition is met, if it has one
        if game._kept is not None:
            stops = [node for node in stops if states[node].outcome in game._kept]
            self._kept = stops
        self._ends: dict[Hashable, int] = {
            states[node].outcome: node for node in stops if node in self._equations.reached
        }

    def verdict(self, mean: ExpressionLike | None, outcomes: ClaimedChances | None) -> Verdict:
        proof = self._proof
        condition = None
        if self._kept is not None:
            condition = self._equations.chances("q", self._kept)
            self._condition_formula = self._text.show(
                condition,
                f"The condition is that the outcome is {one_of(self._space.outcomes(self._kept))}. "
                f"Let {self._unknown('q')} be the chance that it is met from the state s.",
            )
        has_no_claim = mean is None and outcomes is None
        claims: dict[str, ValueClaim] = {}
        if has_no_claim or mean is not None:
            claims |= self._mean_claim(mean, condition)
        if has_no_claim or outcomes is not None:
            claims |= self._outcome_claims(outcomes, condition)
        if self._text.has_equations:
            self._show_uniqueness()
        assumptions = rule_text(repr(self._game)[1:-1])
        if self._space.chain.ring is not INTEGERS:
            assumptions += "; every weight is positive"
        return conclude(proof, claims, assumptions)

    def _show_uniqueness(self) -> None:
        reason = (
            "There is no other solution. Where two solutions differ most, they would differ as "
            "much one roll later, and so on. But each of these states leads to a Stop, and there "
            "they agree."
        )
        if self._equations.stuck:
            reason += " A state that leads to no Stop has no equation, and has the value 0."
        say(self._proof, reason)
        self._proof.cite("first-step analysis (the law of total expectation, for the first roll)")

    def _show(
        self, solution: CheckedSolution, definition: str, condition: CheckedSolution | None
    ) -> _Proved:
        """Write down a system, and return its value at the start under the condition."""
        formula = self._text.show(solution, definition)
        if formula and self._condition_formula:
            if len(self._equations.start) == 1:
                formula = f"{formula} / {self._condition_formula}"
            else:
                formula = f"({formula}) / ({self._condition_formula})"
        return _Proved(self._equations.at_start(solution, condition), formula)

    def _unknown(self, letter: str) -> str:
        return f"{self._equations.shown(letter)}(s)"

    def _hold_against(self, name: str, answer: ExactOrInfinite, proved: ExactOrInfinite) -> None:
        """Fail if the library's public answer is not the one that was proved."""
        if not is_same(answer, proved):
            reason = f"The library gives {number_text(answer).plain} as {name}."
            say(self._proof, reason, holds=False)

    def _mean_claim(
        self, claim: ExpressionLike | None, condition: CheckedSolution | None
    ) -> dict[str, ValueClaim]:
        """Return the claim about the mean; if there is none, the library's answer is the claim."""
        name = "the mean number of rolls"
        proved = self._prove_mean(condition)
        answer = self._game.duration.mean
        self._hold_against(name, answer, proved.value)
        if claim is None:
            return {name: ValueClaim(answer, *proved)}
        return {name: ValueClaim(claimed_value(claim), *proved)}

    def _prove_mean(self, condition: CheckedSolution | None) -> _Proved:
        equations = self._equations
        if condition is None and equations.stuck:
            state = name_text(self._space.states[min(equations.stuck)])
            say(
                self._proof,
                f"The play can come to the state {state}, from which no Stop "
                "can be reached. Then it goes on for ever.",
            )
            return _Proved(math.inf)
        if condition is None:
            definition = f"Let {self._unknown('m')} be the mean number of rolls from the state s."
        else:
            definition = (
                "Count the rolls of a play that meets the condition, and count 0 for any other "
                f"play. Let {self._unknown('u')} be the mean of that count from the state s, so "
                f"that the mean under the condition is {self._unknown('u')} / {self._unknown('q')}."
            )
        return self._show(equations.rolls(condition), definition, condition)

    def _outcome_claims(
        self, chances: ClaimedChances | None, condition: CheckedSolution | None
    ) -> dict[str, ValueClaim]:
        """Return the claims about outcomes; if there are none, the library's are the claims."""
        answers = self._game.outcomes
        claimed: dict[Hashable, ExactOrInfinite]
        if chances is None:
            claimed = {outcome: answers[outcome] for outcome in (*self._ends, *answers)}
            if self._is_sure_to_end_one_way() and claimed == {None: 1} and None in self._ends:
                return {}  # that the game ends goes without saying
        else:
            claimed = {as_key(x): claimed_value(chance) for x, chance in chances.items()}
        claims: dict[str, ValueClaim] = {}
        for outcome, proved in self._prove_chances(list(claimed), condition).items():
            name = f"the chance of the outcome {name_text(outcome)}"
            self._hold_against(name, answers[outcome], proved.value)
            if name in claims:  # long outcomes are cut short, and may then look alike
                name += f" (number {len(claims) + 1})"
            claims[name] = ValueClaim(claimed[outcome], *proved)
        return claims

    def _is_sure_to_end_one_way(self) -> bool:
        """Tell whether every play that counts comes to the same end."""
        if self._kept is not None:
            return len(self._ends) == 1
        ends = [node for node in self._equations.reached.values() if not node.moves]
        return len(ends) == 1 and not self._equations.stuck

    def _prove_chances(
        self, outcomes: Sequence[Hashable], condition: CheckedSolution | None
    ) -> dict[Hashable, _Proved]:
        proved = dict.fromkeys(outcomes, _Proved(Fraction(0)))
        possible = [outcome for outcome in outcomes if outcome in self._ends]
        impossible = [outcome for outcome in outcomes if outcome not in self._ends]
        if possible and self._is_sure_to_end_one_way():
            self._show_only_outcome(possible[0])
            proved[possible[0]] = _Proved(Fraction(1))
        elif possible:
            proved |= self._solve_chances(possible, condition)
        if impossible:
            self._show_impossible(impossible)
        return proved

    def _solve_chances(
        self, outcomes: Sequence[Hashable], condition: CheckedSolution | None
    ) -> dict[Hashable, _Proved]:
        """Check the equations of each outcome, and write down those of the first."""
        equations = self._equations
        limits.STEPS.check(
            _STEPS_FOR_A_MOVE * len(outcomes) * len(self._space.chain.model.targets),
            "the proof of every outcome",
            "name some with outcomes=",
        )
        first, *others = outcomes
        definition = f"Let {self._unknown('p')} be the chance of the outcome {name_text(first)}"
        definition += " from the state s"
        if condition is not None:
            definition += ", without the condition"
        solution = equations.chances("p", [self._ends[first]])
        proved = {first: self._show(solution, f"{definition}.", condition)}
        faults = []
        for outcome in others:
            solution = equations.chances("p", [self._ends[outcome]])
            faults.append(solution.fault)
            proved[outcome] = _Proved(equations.at_start(solution, condition))
        if others:
            self._show_others(others, holds=not any(faults))
        return proved

    def _show_only_outcome(self, outcome: Hashable) -> None:
        name = name_text(outcome)
        if self._kept is None:
            reason = f"Every state leads to a Stop, and the only outcome there is {name}."
        else:
            reason = f"The only outcome that can meet the condition is {name}."
        say(self._proof, reason)

    def _show_impossible(self, outcomes: Sequence[Hashable]) -> None:
        plays = "No play"
        if self._kept is not None:
            plays = "No play that meets the condition"
        say(self._proof, f"{plays} ends with {one_of(outcomes)} as its outcome.")

    def _show_others(self, outcomes: Sequence[Hashable], *, holds: bool) -> None:
        if len(outcomes) == 1:
            subject = f"The chance of the outcome {name_text(outcomes[0])} was"
        else:
            subject = f"The chances of the other {len(outcomes):,} outcomes were"
        say(self._proof, f"{subject} checked in the same way.", holds=holds)
