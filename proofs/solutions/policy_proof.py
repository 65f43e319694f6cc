"""The proof that the policy which a user gets is the best, and earns the value that they get.

`policy_bounds` gives the values that the public `policy` proves. Every other public answer is held
against those: `value`, `value_at`, `best`, `values`, `certified.value`, and the mean worth of the
play under the policy.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import public
from exactdice.arith.text import brief
from exactdice.decisions import MeanRewardOptimizer, Optimizer, Undefined
from exactdice.errors import DiceError
from exactdice.games import BestPlay
from exactdice.games.zero_sum import ZeroSumAdviser
from exactdice.proofs.algebra.expressions import ExpressionLike
from exactdice.proofs.algebra.proof import Proof
from exactdice.proofs.solutions.bellman_text import show_policy, show_solution
from exactdice.proofs.solutions.equation_text import (
    ExactOrInfinite,
    ValueClaim,
    claimed_value,
    conclude,
    encloses,
    number_text,
    say,
    substitution_text,
)
from exactdice.proofs.solutions.game_graph import unfold
from exactdice.proofs.solutions.mean_reward_proof import mean_reward_verdict
from exactdice.proofs.solutions.names import rule_text
from exactdice.proofs.solutions.policy_bounds import ProvedValue, proved_values
from exactdice.proofs.verdict import Verdict


def best_play_verdict(play: BestPlay, claim: ExpressionLike | None) -> Verdict:
    """Return the verdict on a claim about the value; without one, on the library's own."""
    adviser = _unfolded_adviser(play)
    optimizer = adviser.optimizer
    if isinstance(optimizer, MeanRewardOptimizer):
        return mean_reward_verdict(play, optimizer, claim)
    answer = play.value
    adviser.prepare(everywhere=True)
    return _PolicyProof(play, adviser, optimizer).verdict(answer, claim)


def _unfolded_adviser(play: BestPlay) -> ZeroSumAdviser:
    """Return the solver of the game in ordinary choices: the checker has an equation for each."""
    if play._settings.per_roll_by_player:
        raise DiceError(
            f"there is no proof for {brief(play)}, since it has players=; the proofs are for one "
            "player, or two with opposed aims. solution(play.game) proves the answers of its game"
        )
    space = play._space
    size = space.model.graph.size
    if space.turns is not None:
        size += len(space.turns.positions)
    limits.ROWS.check(size, "the proof of best play")
    if isinstance(play._adviser, ZeroSumAdviser):
        return play._adviser
    return ZeroSumAdviser(space.unfolded(), play._settings)


class _PolicyProof:
    """A BestPlay's public answers, beside the values that its policy proves."""

    def __init__(self, play: BestPlay, adviser: ZeroSumAdviser, optimizer: Optimizer) -> None:
        self._play = play
        self._adviser = adviser
        self._optimizer = optimizer
        self._game = unfold(adviser.space, adviser.stakes)
        self._proof = Proof("")
        self._refused: set[int] = set()  # the choices for which `policy` names no option
        self._policy = {node: self._option_taken(node) for node in self._game.choices()}
        self._values, self._fault = proved_values(self._game, self._policy)

    def verdict(self, answer: ExactOrInfinite, claim: ExpressionLike | None) -> Verdict:
        proof = self._proof
        if self._game.inner_nodes():
            show_solution(self._game, self._values, proof)
        else:
            say(proof, "The play starts at a Stop, so its value is the mean of what is paid there.")
        self._show_check()
        proof.cite(
            "the optional stopping theorem, for the gains so far plus the value of the state"
        )
        proved = public(self._values[0])
        if proved == answer:
            say(proof, "The library gives the same value for the start.")
        else:
            reason = f"The library gives {number_text(answer).plain}, and that is not proved."
            say(proof, reason, holds=False)
        rule = rule_text(repr(self._play)[1:-1])
        assumptions = f"{rule}; a play whose gains have no sum is not counted"
        claimed = answer
        if claim is not None:
            claimed = claimed_value(claim)
        if proved is None:
            statement = f"The value under best play is {number_text(claimed).plain}."
            return Verdict(statement, assumptions, tuple(proof.steps), _formula="")
        claims = {"the value under best play": ValueClaim(claimed, proved)}
        return conclude(proof, claims, assumptions)

    def _option_taken(self, node: int) -> int:
        """Return the place of the option that `policy` names.

        It names none where the value is undefined, or the players need different ones. Then the
        solver's own stands in, since the bounds on the other nodes may depend on it.
        """
        try:
            label = self._play.policy[self._game.state(node)]
        except DiceError:
            self._refused.add(node)
            return self._optimizer.decision(*self._game.places[node]).policy
        labels = self._game.labels(node)
        if label not in labels:
            raise DiceError(f"the policy takes {brief(label)}, which is not among {brief(labels)}")
        return labels.index(label)

    def _option_values(self, node: int) -> dict[Hashable, ProvedValue]:
        """Return what each option of a choice is proved to be worth to the first mover."""
        game = self._game
        worths: dict[Hashable, ProvedValue] = {}
        for label, (target, _, gain) in zip(game.labels(node), game.nodes[node].moves, strict=True):
            worth = self._values[target]
            if isinstance(worth, mpq):
                worth += mpq(gain, game.scale)
            worths[label] = worth
        return worths

    def _faults(self) -> Iterator[str]:
        """Yield the checker's fault, and each public answer that is not the proved one."""
        if self._fault:
            yield self._fault
        choices = {self._game.places[node] for node in self._policy}
        for node in self._policy:
            origin, side = self._game.places[node]
            yield from self._faults_of_choice(node, is_shared=(origin, 1 - side) in choices)
        yield from self._faults_of_states()
        yield from self._faults_of_totals()

    def _faults_of_states(self) -> Iterator[str]:
        """Yield a fault for each state of the first mover whose `value_at` is not proved."""
        for node in self._game.state_nodes():
            state = self._game.state(node)
            if _unless_undefined(self._play.value_at, state) != self._values[node]:
                yield f"the state {brief(state)} has another value than the library gives"

    def _faults_of_choice(self, node: int, *, is_shared: bool) -> Iterator[str]:
        """Yield each fault in `policy`, `best` and `values`. To refuse a proved one is a fault.

        A choice is shared if both players can come to make it.
        """
        origin, side = self._game.places[node]
        at = self._game.state(node)
        value = self._values[node]
        if value is None and self._optimizer.decision(origin, side).best:
            yield f"the policy does not secure the value of the choice {brief(at)}"
        if side and is_shared:
            return  # the public answers speak for the first mover where they can
        may_differ = is_shared and self._optimizer.are_players_apart
        if value is not None and not may_differ and node in self._refused:
            yield f"the policy has no option for the choice {brief(at)}"
        worths = self._option_values(node)
        best = None
        if value is not None:
            best = tuple(label for label, worth in worths.items() if worth == value)
        if _unless_undefined(self._play.best, at) != best:
            yield f"the best options at {brief(at)} are {brief(best)}"
        if _unless_undefined(self._play.values, at) != _as_seen_by(side, worths):
            yield f"the options at {brief(at)} have other values than the library gives"

    def _faults_of_totals(self) -> Iterator[str]:
        """Yield a fault if `certified.value`, or the mean of `game`, is not the proved value."""
        value = self._values[0]
        if value is None:
            return
        if not encloses(self._play.certified.value, value):
            yield "the certified value is another one"
        # Where rolls are paid for ever, gains may cancel them; the two have no means of their own.
        if isinstance(value, float):
            return
        if self._play._settings.discount == 1:
            space = self._play._adviser.game_space
        else:
            space = self._adviser.space_from_start
        if self._play._settings.per_roll and space.chain.recurrent_classes:
            return
        if not encloses(self._adviser.mean_worth(space), value):
            yield "the game under the policy does not earn the value"

    def _show_check(self) -> None:
        """Write down what the checker has found."""
        proof = self._proof
        fault = next(self._faults(), "")
        if fault:
            say(proof, f"The check fails: {fault}.", holds=False)
            return
        unknowns = self._game.inner_nodes()
        defined = [node for node in unknowns if self._values[node] is not None]
        if defined:
            say(proof, f"{substitution_text(len(defined))}.")
        if self._policy:
            show_policy(self._game, self._policy, proof)
            say(
                proof,
                "Each option that the policy takes has the value of its choice, "
                "and no option is better.",
            )
        if self._play._settings.discount != 1 and defined:
            reason = "The discount shrinks any difference between two solutions with each roll."
            if self._policy:
                reason += (
                    " Choices alone cannot keep one up, unless never stopping earns the value."
                )
            say(proof, f"{reason} So these are the true values.")
        elif self._policy:
            say(
                proof,
                "The policy does not stall, and stalling does not pay: equally good options cannot "
                "keep the play going for ever, except where never stopping earns the value.",
            )
        elif defined:
            say(
                proof,
                "There is no choice to make. Where no Stop can be reached, "
                "the value is what never stopping earns.",
            )
        if any(isinstance(value, float) for value in self._values):
            say(
                proof,
                "An infinite value comes from a drift: a mean gain or loss on each move in the "
                "long run. The equations of the drifts were checked too.",
            )
        if len(defined) < len(unknowns):
            say(
                proof,
                "A value that is marked ? is undefined, since the play may gain and lose for ever. "
                "It was bounded from both sides, and the other values do not depend on more.",
            )


def _unless_undefined(ask: Callable[[Hashable], object], at: Hashable) -> object:
    try:
        return ask(at)
    except Undefined:
        return None


def _as_seen_by(side: int, worths: Mapping[Hashable, ProvedValue]) -> object:
    """Return the first mover's values as those of the one who decides; None if one is lacking."""
    seen = {}
    for label, worth in worths.items():
        if worth is None:
            return None
        if side:
            worth = 1 - worth
        seen[label] = public(worth)
    return seen
