"""The values that a policy proves, in a Markov decision process or a stochastic game.

If the maximiser keeps to the policy, the best reply to that bounds every value from below. If the
minimiser does, the best reply bounds it from above. Where the two bounds meet, that is the value,
and neither player can do better than the policy. The library's solver proposes each best reply, and
the checker decides whether it is a bound.
"""

import math
from collections.abc import Mapping
from typing import TypeAlias

from gmpy2 import mpq

from exactdice.decisions import best_reply
from exactdice.proofs import checker
from exactdice.proofs.checker import Witness
from exactdice.proofs.solutions.game_graph import UnfoldedGame

# A number or an infinity; None where the policy proves no value.
ProvedValue: TypeAlias = mpq | float | None


def proved_values(game: UnfoldedGame, policy: Mapping[int, int]) -> tuple[list[ProvedValue], str]:
    """Return the value of each node, and the checker's fault; "" if it has none."""
    nodes = game.nodes
    below = Witness(*best_reply(nodes, policy, 1))
    above = below  # without a drift, one witness mostly gives both bounds
    fault = ""
    if any(below.drifts) or checker.bound_fault(nodes, policy, -1, above):
        above = Witness(*best_reply(nodes, policy, -1))
        fault = checker.bound_fault(nodes, policy, -1, above)
    if not fault:
        fault = checker.bound_fault(nodes, policy, 1, below)
    values: list[ProvedValue] = [None] * len(nodes)
    if fault:
        return values, fault
    lows = _bounds(game, policy, 1, below)
    highs = _bounds(game, policy, -1, above)
    without_sum = checker.gaining_for_ever(nodes, policy)
    for node, (low, high) in enumerate(zip(lows, highs, strict=True)):
        if low == high and (isinstance(low, float) or node not in without_sum):
            values[node] = low
    return values, ""


def _bounds(
    game: UnfoldedGame, policy: Mapping[int, int], player: int, witness: Witness
) -> list[mpq | float]:
    """Return the bound on each node's value that a checked witness gives."""
    hopeless = checker.hopeless(game.nodes, policy, player, witness)
    bounds: list[mpq | float] = []
    for node, (drift, value) in enumerate(zip(witness.drifts, witness.values, strict=True)):
        if node in hopeless:
            bounds.append(-player * math.inf)
        elif drift:
            bounds.append(player * math.inf)
        else:
            bounds.append(mpq(value, witness.unit * game.scale) + game.never)
    return bounds
