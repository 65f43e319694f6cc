"""The answers for one player, or for two with opposed aims, as `exactdice.decisions` gives them.

Where floats have proved the policy best and the value finite, the value is the mean worth of a play
under that policy. That is a question about a Markov chain, whose digits need no fraction.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial

from gmpy2 import mpq

from exactdice.arith.convert import is_sympy, public
from exactdice.arith.lazy import lazy
from exactdice.arith.text import brief
from exactdice.chains import Entry, VectorGain, certified_mean_total
from exactdice.decisions import MeanRewardOptimizer, Objective, Optimizer, discounted
from exactdice.errors import DiceError
from exactdice.games.adviser import Adviser
from exactdice.games.decision_space import DecisionSpace
from exactdice.games.game import game_on
from exactdice.games.rule import Stop
from exactdice.games.stakes import Stakes, check_choosers
from exactdice.games.state_space import StateSpace
from exactdice.games.strategy import paying_stop, payoff
from exactdice.reals import Real
from exactdice.waiting import as_certified, as_ratio


def checked_payoffs(space: DecisionSpace) -> dict[int, mpq]:
    """Return what each end pays. Refuse a game that has symbols, or that is not zero-sum."""
    model = space.model
    check_choosers(model, None)
    advice = "if that has an entry for each player, give BestPlay players="
    for gain, _ in model.effects:
        if isinstance(gain, VectorGain):
            raise DiceError(f"a Gain must be a rational number, got {gain}; {advice}")
    for end in model.ends:
        outcome = space.states[end].outcome
        if isinstance(outcome, tuple):
            raise DiceError(f"an outcome must be a rational number, got {brief(outcome)}; {advice}")
    paid = {end: payoff(space.states[end]) for end in model.ends}
    amounts = [*model.weights, *paid.values(), *(effect.gain for effect in model.effects)]
    if any(map(is_sympy, amounts)):
        raise DiceError(
            "best play needs numbers, but a weight, gain or outcome has symbols, and the best "
            "option may depend on them; substitute them, or give Game a strategy with choose="
        )
    return {end: mpq(as_ratio(value)) for end, value in paid.items()}


class ZeroSumAdviser(Adviser):
    """Player 0 makes the value as high as it can, and player 1 as low; or the other way round."""

    def __init__(self, space: DecisionSpace, stakes: Stakes) -> None:
        self.space = space
        self.stakes = stakes
        payoffs = checked_payoffs(space)
        objective = Objective(
            payoffs, stakes.per_roll, stakes.never, stakes.minimize, space.rerolls
        )
        self._solved_model, objective = discounted(space.model, objective, stakes.discount)
        self.optimizer: Optimizer | MeanRewardOptimizer
        if stakes.is_average:
            self.optimizer = MeanRewardOptimizer(space.model, space.start, objective)
        else:
            self.optimizer = Optimizer(self._solved_model, space.start, objective)

    def value(self) -> Fraction | float:
        """Return the value of the start."""
        return _public(self.optimizer.value())

    def value_at(self, node: int) -> Fraction | float:
        """Return the value of a state, to the player who rolls there."""
        return _public(self.optimizer.value_at(node))

    def values(self, node: int) -> list[Fraction | float]:
        """Return the value of each option of a choice."""
        return list(map(_public, self.optimizer.values(node)))

    def best(self, node: int) -> list[int]:
        """Return the best options of a choice, in order."""
        return self.optimizer.decide(node).best

    def policy(self, node: int) -> int:
        """Return the option to take at a choice, whoever has come to it."""
        return self.optimizer.policy(node)

    def policy_on_side(self, node: int, side: int) -> int:
        """Return the option to take after an even (0) or an odd (1) number of swaps."""
        return self.optimizer.decide(node, side).policy

    def stop_at(self, node: int, side: int) -> Stop:
        """Return the Stop with the first mover's payoff."""
        if node == len(self.space.states):  # at which a discount ends the play
            return Stop(0)
        return paying_stop(self.space.states, node, side)

    def prepare(self, *, everywhere: bool) -> None:
        """Work out the choices that floats left open: all, or those that the start meets."""
        self.optimizer.prepare(everywhere=everywhere)

    # Certain digits

    def certified_value(self) -> Real | float:
        """Return the value of the start, without its fraction where that is faster."""
        optimizer = self.optimizer
        if isinstance(optimizer, MeanRewardOptimizer):
            return _mean_reward(optimizer, optimizer.value)
        if optimizer.is_proved_finite():
            return self.mean_worth(self.space_from_start)
        return as_certified(self.value())

    def certified_value_at(self, node: int) -> Real | float:
        """Return the value of a state, without its fraction where that is faster."""
        optimizer = self.optimizer
        if isinstance(optimizer, MeanRewardOptimizer):
            return _mean_reward(optimizer, partial(optimizer.value_at, node))
        if optimizer.are_players_apart or not optimizer.is_proved_finite(everywhere=True):
            return as_certified(self.value_at(node))
        space, entries = self._space_from_states
        if node not in entries:  # a position in a turn
            return as_certified(self.value_at(node))
        first, _, effect = entries[node]  # its gain stays outside, so that all share one solution
        later = self.mean_worth(space.with_chain(space.chain.starting([Entry(first)])))
        return later + Real(effect.gain)

    def _solved_space(self, start: Sequence[Entry]) -> StateSpace:
        """Return the chain whose mean worth is the value. A discount is a chance to stop there."""
        solved = self.space.with_model(self._solved_model, start)
        return solved.under_policy(self.policy_on_side, self.stop_at)

    @lazy
    def space_from_start(self) -> StateSpace:
        """That chain, from the start."""
        if self._solved_model is self.space.model:
            return self.game_space
        self.prepare(everywhere=False)
        return self._solved_space(self.space.start)

    @lazy
    def _space_from_states(self) -> tuple[StateSpace, dict[int, Entry]]:
        """That chain from all states at once, and the way into it from the node of each."""
        self.prepare(everywhere=True)
        nodes = list(self.space.state_nodes.values())
        space = self._solved_space([Entry(node) for node in nodes])
        return space, dict(zip(nodes, space.chain.start, strict=True))

    def mean_worth(self, space: StateSpace) -> Real | float:
        """Return the mean worth of a play under the policy, whose gains and paid rolls must end."""
        per_roll = self.stakes.per_roll
        never = self.stakes.never
        certified = game_on(space, "").certified
        mean = Real(0)
        for paid, chance in certified.outcomes.items():
            if paid != 0:
                mean += paid * chance
        if space.has_gains:
            mean += certified.expected()
        if per_roll != 0:
            mean += certified_mean_total(space.chain, space.signed_rolls()) * Real(per_roll)
        if never != 0:
            mean += certified.duration.never * never
        return mean


def _public(value: mpq | float) -> Fraction | float:
    if isinstance(value, float):
        return value
    return public(value)


def _mean_reward(optimizer: MeanRewardOptimizer, exact: Callable[[], mpq]) -> Real:
    mean = optimizer.certified_mean()
    if mean is None:
        return Real(exact())
    return mean
