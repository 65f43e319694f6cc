"""The mean of a sum of rewards over a play."""

import math
from collections.abc import Callable, Collection, Mapping
from typing import TypeAlias

from exactdice.arith.convert import Exact, is_sympy, public, to_sympy
from exactdice.arith.progress import progress
from exactdice.arith.reading import rational
from exactdice.arith.rings import Value
from exactdice.arith.sums import rational_sum
from exactdice.die.die import weights
from exactdice.die.weights import Face
from exactdice.errors import DiceError
from exactdice.games.explore import Map
from exactdice.games.rule import Rule, State, note_move

Reward: TypeAlias = Callable[[State, Face], Exact]


def earned(reward: Reward, state: State, face: Face) -> Exact:
    """Return the reward for one roll, as an mpq or a sympy expression."""
    try:
        value = reward(state, face)
        is_symbolic = is_sympy(value) and not value.is_Number
        return value if is_symbolic else rational(value, "a reward")
    except Exception as error:
        note_move(error, "reward", state, face)
        raise


def weighted_sum(shares: Mapping[Exact, Exact], divisor: Exact) -> Exact:
    """Return the sum of amount * share, over the divisor. GMP and sympy would meet as floats."""
    if not any(map(is_sympy, [*shares, *shares.values(), divisor])):
        return public(rational_sum(amount * share for amount, share in shares.items()) / divisor)
    total = sum(to_sympy(amount) * to_sympy(share) for amount, share in shares.items())
    return public(total / to_sympy(divisor))


def expected(rule: Rule, found: Map, kept: Collection[int] | None, reward: Reward) -> Exact:
    """Return the mean total reward; given that the play ends in `kept`, unless that is None.

    Each move adds its reward as often as it is made on average. Under a condition, only that
    share of it counts which goes on to a kept end.
    """
    chain, nodes = found
    ring, flow = chain.ring, chain.flow(1)
    prospects = chain.prospects(kept) if kept else None
    moves: dict[Exact, list[Value]] = {}
    endless: set[Exact] = set()
    for state, node in progress(nodes.items(), "adding rewards", len(nodes)):
        if node in chain.ends or (prospects and not prospects[node]):
            continue
        for face, weight in weights(rule.die_at(state)).items():
            share = flow[node] * ring.lift(weight)
            if prospects:
                if not (onward := prospects[nodes[rule.step(state, face)]]):
                    continue
                share = ring.divide(share * onward.numerator, onward.denominator)
            if (amount := earned(reward, state, face)) != 0:
                if node in chain.traps:
                    endless.add(amount)
                moves.setdefault(amount, []).append(share)
    if endless:
        return _endless_sum(endless)
    shares = {amount: chain.add(values) for amount, values in moves.items()}
    return weighted_sum(shares, chain.arrivals(kept) if kept else chain.add([ring.quotient(1, 1)]))


def _endless_sum(amounts: set[Exact]) -> float:
    if all(to_sympy(a).is_positive if is_sympy(a) else a > 0 for a in amounts):
        return math.inf
    if all(to_sympy(a).is_negative if is_sympy(a) else a < 0 for a in amounts):
        return -math.inf
    raise DiceError(
        "the game may go on for ever with both gains and losses, so their sum has no mean; "
        "condition on an outcome with given()"
    )
