"""Turn a model and what its players want into a game in whole numbers.

Every payoff is taken less `never`, so that a play that never stops is worth just its gains. A swap
turns a worth w into 1 - w. If `never` is 1/2, that turns w - never into its negative: so a swap is
only a sign, and the two players are alike.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, cast

import gmpy2
from gmpy2 import mpq

from exactdice.chains.length import has_short_fractions
from exactdice.chains.model import FIRST, ROLL, SECOND, Effect, Model
from exactdice.decisions.subgame import MAXIMISER, MINIMISER, NOBODY, ScaledGame
from exactdice.linalg import index_array
from exactdice.tuning import TUNING

# The first amounts. After them comes the payoff of each end.
_NOTHING = 0
_OWN_ROLL = 1
_OTHERS_ROLL = 2


class Objective(NamedTuple):
    """What the players want."""

    payoffs: Mapping[int, mpq]  # at the ends
    per_roll: mpq
    never: mpq  # what a play that never stops is worth, beside its gains
    minimize: bool
    rerolls: range = range(0)  # the rolls that belong to an earlier one, and so do not count


def is_large(model: Model) -> bool:
    """Tell whether floats should go first: the game has many moves, or long fractions."""
    return len(model.targets) > TUNING.pruned_moves or not has_short_fractions(model)


def gain_of(effect: Effect) -> mpq:
    """Return the gain of an effect. Best play takes no symbols."""
    return cast(mpq, effect.gain)


def scaled_game(model: Model, objective: Objective, *, is_unfolded: bool) -> ScaledGame:
    """Return the game in whole numbers.

    If the model is unfolded, the payoffs are still those of the nodes before that.
    """
    amounts = [mpq(0), objective.per_roll, -objective.per_roll]
    by_kind = [_NOTHING] * 4
    by_kind[ROLL] = _OWN_ROLL
    amount_ids = index_array(map(by_kind.__getitem__, model.kinds))
    payoffs = objective.payoffs
    rerolls = objective.rerolls
    if is_unfolded:
        rerolls = range(2 * rerolls.start, 2 * rerolls.stop)
        payoffs = _unfolded_payoffs(payoffs)
        for node in range(1, len(model.kinds), 2):
            if model.kinds[node] == ROLL:
                amount_ids[node] = _OTHERS_ROLL
    for node in rerolls:
        amount_ids[node] = _NOTHING
    for end, payoff in payoffs.items():
        amount_ids[end] = len(amounts)
        amounts.append(payoff - objective.never)
    gains = [gain_of(effect) for effect in model.effects]
    scale = int(gmpy2.lcm(*(x.denominator for x in gains + amounts)))
    return ScaledGame(
        model,
        _owners(objective.minimize),
        scale,
        [int(gain * scale) for gain in gains],
        [_sign(effect) for effect in model.effects],
        amount_ids,
        [int(amount * scale) for amount in amounts],
    )


def _unfolded_payoffs(payoffs: Mapping[int, mpq]) -> dict[int, mpq]:
    """Return what each end pays the first mover, on either side of a swap."""
    both_sides = {}
    for end, payoff in payoffs.items():
        both_sides[2 * end] = payoff
        both_sides[2 * end + 1] = 1 - payoff
    return both_sides


def _owners(minimize: bool) -> Sequence[int]:
    """Return the owner of each kind of node."""
    owners = [NOBODY] * 4
    if minimize:
        owners[FIRST] = MINIMISER
        owners[SECOND] = MAXIMISER
    else:
        owners[FIRST] = MAXIMISER
        owners[SECOND] = MINIMISER
    return owners


def _sign(effect: Effect) -> int:
    if effect.swaps:
        return -1
    return 1
