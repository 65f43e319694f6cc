"""The proof for a Game: its mean duration and the chances of its outcomes.

`first_step_analysis` gives the proved values. Each is held against the game's own public answer,
and against the user's claim if there is one.
"""

import math
from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from typing import TypeAlias

from exactdice import limits
from exactdice.arith.rings import INTEGERS
from exactdice.arith.text import brief
from exactdice.arith.types import Rational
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
from exactdice.proofs.verdict import Verdict

ClaimedChances: TypeAlias = Mapping[Face, ExpressionLike]

_STEPS_FOR_A_MOVE = 20  # to solve and check for one outcome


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
            condition = self._equations.chances(self._kept)
            self._equations.show(condition, "the chance that the condition is met", proof)
        has_no_claim = mean is None and outcomes is None
        claims: dict[str, ValueClaim] = {}
        if has_no_claim or mean is not None:
            claims |= self._mean_claim(mean, condition)
        if has_no_claim or outcomes is not None:
            claims |= self._outcome_claims(outcomes, condition)
        uniqueness = (
            "No other values solve them. Each of these states leads to a Stop. "
            "Where two solutions differ most, they would differ as much one roll on, "
            "and so at a Stop, where they agree."
        )
        if self._equations.stuck:
            uniqueness += " The other states lead to no Stop, and have the value 0."
        say(proof, uniqueness)
        proof.cite(
            "The mean of a play is that of its first roll and of what follows (first-step analysis)"
        )
        assumptions = f"the rule of {repr(self._game)[1:-1]}"
        if self._space.chain.ring is not INTEGERS:
            assumptions += "; every weight is positive"
        return conclude(proof, claims, assumptions)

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
        self._hold_against(name, answer, proved)
        if claim is None:
            return {name: ValueClaim(answer, proved)}
        return {name: ValueClaim(claimed_value(claim), proved)}

    def _prove_mean(self, condition: CheckedSolution | None) -> ExactOrInfinite:
        equations = self._equations
        if condition is None and equations.stuck:
            state = brief(self._space.states[min(equations.stuck)])
            say(
                self._proof,
                f"The play can come to the state {state}, from which no Stop "
                "can be reached. So the mean number of rolls is infinite.",
            )
            return math.inf
        if condition is None:
            meaning = "the mean number of rolls"
        else:
            meaning = "the mean of (the number of rolls if the condition is met, else 0)"
        rolls = equations.rolls(condition)
        equations.show(rolls, meaning, self._proof)
        return equations.at_start(rolls, condition)

    def _outcome_claims(
        self, chances: ClaimedChances | None, condition: CheckedSolution | None
    ) -> dict[str, ValueClaim]:
        """Return the claims about outcomes; if there are none, the library's are the claims."""
        answers = self._game.outcomes
        claimed: dict[Hashable, ExactOrInfinite]
        if chances is None:
            claimed = {outcome: answers[outcome] for outcome in (*self._ends, *answers)}
        else:
            claimed = {as_key(x): claimed_value(chance) for x, chance in chances.items()}
        claims: dict[str, ValueClaim] = {}
        for outcome, proved in self._prove_chances(list(claimed), condition).items():
            name = f"the chance of the outcome {brief(outcome)}"
            self._hold_against(name, answers[outcome], proved)
            if name in claims:  # long outcomes are cut short, and may then look alike
                name += f" (number {len(claims) + 1})"
            claims[name] = ValueClaim(claimed[outcome], proved)
        if chances is None and list(claimed) == [None] and not self._equations.stuck:
            return {}  # that the game ends goes without saying
        return claims

    def _prove_chances(
        self, outcomes: Sequence[Hashable], condition: CheckedSolution | None
    ) -> dict[Hashable, Rational]:
        equations = self._equations
        proved: dict[Hashable, Rational] = dict.fromkeys(outcomes, Fraction(0))
        ends = [node for node in equations.reached.values() if not node.moves]
        if len(ends) == 1 and not equations.stuck:  # every play comes to that end
            for outcome in proved.keys() & self._ends.keys():
                proved[outcome] = Fraction(1)
            return proved
        limits.STEPS.check(
            _STEPS_FOR_A_MOVE * len(outcomes) * len(self._space.chain.model.targets),
            "the proof of every outcome",
            "name some with outcomes=",
        )
        faults: list[str] = []
        for outcome in outcomes:
            if outcome not in self._ends:
                self._show_impossible(outcome)
                continue
            solution = equations.chances([self._ends[outcome]])
            if not faults:  # only the first is written down
                equations.show(solution, f"the chance of the outcome {brief(outcome)}", self._proof)
            faults.append(solution.fault)
            proved[outcome] = equations.at_start(solution, condition)
        if len(faults) > 1:
            self._show_others(len(faults) - 1, holds=not any(faults))
        return proved

    def _show_impossible(self, outcome: Hashable) -> None:
        reason = f"No roll leads to {Stop(outcome)}"
        if self._kept is not None:
            reason += " under the condition"
        say(self._proof, f"{reason}, so its chance is 0.")

    def _show_others(self, count: int, *, holds: bool) -> None:
        if count == 1:
            reason = "The other 1 outcome is checked in the same way."
        else:
            reason = f"The other {count:,} outcomes are checked in the same way."
        say(self._proof, reason, holds=holds)
