"""The answers for players who each have a payoff of their own: a general-sum stochastic game.

The policy is a subgame-perfect equilibrium: from no state does a player gain by deviating alone.
`decisions.general_sum` finds it. This module checks the rule's tuples, and words the answers.
"""

from fractions import Fraction
from typing import cast

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import is_sympy, public
from exactdice.arith.lazy import lazy
from exactdice.arith.text import brief
from exactdice.arith.types import Exact
from exactdice.chains import Effect, Model, VectorGain
from exactdice.decisions.cyclic_game import EndlessTotal
from exactdice.decisions.equilibrium import Unsettled
from exactdice.decisions.general_sum import Amounts, GeneralSumSolution, Payoffs
from exactdice.die import number
from exactdice.errors import DiceError, LimitError, UndecidedError, warn
from exactdice.games.adviser import Adviser
from exactdice.games.decision_space import DecisionSpace
from exactdice.games.rule import Stop
from exactdice.games.stakes import Stakes, amounts_for, check_choosers
from exactdice.games.state_space import StateSpace
from exactdice.reals import Real


def _check_rule(model: Model, players: int) -> None:
    """Refuse a rule whose choices, weights or moves are not for so many players."""
    check_choosers(model, players)
    if any(map(is_sympy, model.weights)):
        raise DiceError(
            "best play needs numbers, but a weight has symbols, and the best option may depend "
            "on them; substitute them, or give Game a strategy with choose="
        )
    for gain, swaps in model.effects:
        if swaps:
            raise DiceError(
                "players= takes no Swap; keep whose turn it is in the state, and give each "
                "Choice its player="
            )
        fits = isinstance(gain, VectorGain) and len(gain.amounts) == players
        if not fits and gain != 0:
            raise DiceError(
                f"with players={players}, a Gain must be a tuple of length {players}, with a "
                f"number for each player; got {brief(gain)}"
            )


def _checked_payoffs(space: DecisionSpace, players: int) -> dict[int, Amounts]:
    """Return what each end pays."""
    payoffs: dict[int, Amounts] = {}
    for end in space.model.ends:
        outcome = space.states[end].outcome
        if outcome is None:
            payoffs[end] = [mpq(0)] * players
        else:
            payoffs[end] = amounts_for(players, outcome, "the outcome of a Stop")
    return payoffs


class PlayersAdviser(Adviser):
    """Player k makes entry k of the value as high as it can."""

    def __init__(self, space: DecisionSpace, stakes: Stakes) -> None:
        self.space = space
        per_roll = stakes.per_roll_by_player
        _check_rule(space.model, len(per_roll))
        self._payoffs = Payoffs(_checked_payoffs(space, len(per_roll)), per_roll, space.rerolls)

    @lazy
    def _solution(self) -> GeneralSumSolution:
        names = self.space.states
        try:
            solution = GeneralSumSolution(self.space.model, self.space.start, self._payoffs)
        except Unsettled as error:
            raise UndecidedError(
                f"the players' best replies to each other did not settle in {limits.REPLY_ROUNDS} "
                f"rounds, on the cycles through the choice {brief(names[error.node])}; an "
                "equilibrium may need random choices, or the search may have missed one"
            ) from None
        except EndlessTotal as error:
            message = (
                f"the total of player {error.player} is infinite or undefined: under the best "
                f"replies, the play from {brief(names[error.node])} goes on for ever and keeps "
                "changing it; players= needs finite totals from every state"
            )
            if error.may_come_from_tie:
                message += (
                    ". A tie goes to the option that is listed first, so if one that ends the "
                    "play is worth the same to the player who chooses, list that one first"
                )
            raise DiceError(message) from None
        except LimitError as error:  # `certified` is no way round here
            raise LimitError(error.cause, limits.FEWER_STATES, error.limit, error.size) from None
        if solution.passed_tie is not None:
            self._doubt_passed_tie(solution, solution.passed_tie)
        elif solution.telling_tie is not None:
            self._doubt_tie(solution, solution.telling_tie)
        return solution

    def _doubt_passed_tie(self, solution: GeneralSumSolution, node: int) -> None:
        taken = self.space.labels(node)[solution.policy[node]]
        warn(
            f"at the choice {brief(self.space.states[node])}, the policy takes {brief(taken)}, "
            "though an earlier option is worth the same to the player who chooses; the best "
            "replies did not settle with each tie at its first option. The answer is an "
            "equilibrium, but it may depend on the order of the options"
        )

    def _doubt_tie(self, solution: GeneralSumSolution, node: int) -> None:
        labels = self.space.labels(node)
        tied = [labels[place] for place in solution.ties[node]]
        warn(
            f"at the choice {brief(self.space.states[node])}, the options {brief(tied)} are worth "
            "the same to the player who chooses, but not to the others; a tie goes to the option "
            "that is listed first, so the answers may depend on the order of the options"
        )

    def value(self) -> tuple[Fraction, ...]:
        """Return the value of the start."""
        return _public(self._solution.value())

    def value_at(self, node: int) -> tuple[Fraction, ...]:
        """Return the value of a state."""
        return _public(self._solution.value_at(node))

    def certified_value(self) -> tuple[Real, ...]:
        """Return the value of the start. The choices needed its fractions anyway."""
        return tuple(map(Real, self.value()))

    def certified_value_at(self, node: int) -> tuple[Real, ...]:
        """Return the value of a state, as Reals."""
        return tuple(map(Real, self.value_at(node)))

    def values(self, node: int) -> list[tuple[Fraction, ...]]:
        """Return the value of each option of a choice."""
        return list(map(_public, self._solution.values(node)))

    def best(self, node: int) -> list[int]:
        """Return the options that are best for the player who chooses, in order."""
        return self._solution.ties.get(node, [self.policy(node)])

    def policy(self, node: int) -> int:
        """Return the option to take at a choice."""
        return self._solution.policy[node]

    def stop_at(self, node: int, side: int) -> Stop:
        """Return the Stop with the payoff of each player."""
        return Stop(tuple(map(number, _public(self._payoffs.at_ends[node]))))

    def prepare(self, *, everywhere: bool) -> None:
        """Solve the game, which is only ever done whole."""
        _ = self._solution

    @lazy
    def game_space(self) -> StateSpace:
        """The chain under the policy. Its gains are tuples, even if the policy earns none."""
        self.prepare(everywhere=False)
        space = self.space.under_policy(self.policy_on_side, self.stop_at)
        # No move has this effect. `StateSpace.players` finds the length of the tuples in it, so
        # `expected()` gives a 0 for each player where the chain has no Gain.
        nothing = VectorGain(mpq(0) for _ in self._payoffs.per_roll)
        space.chain.model.effects.append(Effect(cast(Exact, nothing)))
        return space


def _public(amounts: Amounts) -> tuple[Fraction, ...]:
    return tuple(public(amount) for amount in amounts)
