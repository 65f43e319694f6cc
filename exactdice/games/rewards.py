"""The mean of a sum of rewards over a play."""

import math
from collections.abc import Callable, Collection, Sequence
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


def sum_of_products(terms: Sequence[Sequence[Exact]], divisor: Exact) -> Exact:
    """Return the sum of the terms' products, over the divisor.

    GMP's rationals and sympy's symbols would meet as floats, so either all are sympy's or none.
    """
    if not is_sympy(divisor) and not any(is_sympy(x) for term in terms for x in term):
        return public(rational_sum(map(math.prod, terms)) / divisor)
    return public(sum(math.prod(map(to_sympy, term)) for term in terms) / to_sympy(divisor))


def expected(rule: Rule, found: Map, kept: Collection[int] | None, reward: Reward) -> Exact:
    """Return the mean total reward; given that the play ends in `kept`, unless that is None.

    Each move adds its reward as often as it is made on average. Under a condition, only that
    share of it counts which goes on to a kept end.
    """
    chain, nodes = found
    ring, flow = chain.ring, chain.flow(1)
    prospects = chain.prospects(kept) if kept else None
    moves: dict[tuple[Exact, Exact], list[Value]] = {}  # by reward and weight
    endless: set[Exact] = set()
    for state, node in progress(nodes.items(), "adding rewards", len(nodes)):
        if node in chain.ends or (prospects and not prospects[node]):
            continue
        for face, weight in weights(rule.die_at(state)).items():
            share = flow[node]
            if prospects:
                if not (onward := prospects[nodes[rule.step(state, face)]]):
                    continue
                share = ring.divide(share * onward.numerator, onward.denominator)
            if (amount := earned(reward, state, face)) != 0:
                if node in chain.traps:
                    endless.add(amount)
                moves.setdefault((amount, weight), []).append(share)
    if endless:
        return _endless_sum(endless)
    terms = [(*factors, chain.add(shares)) for factors, shares in moves.items()]
    return sum_of_products(terms, chain.arrivals(kept) if kept else 1)


def _endless_sum(amounts: set[Exact]) -> float:
    if all(a.is_positive if is_sympy(a) else a > 0 for a in amounts):
        return math.inf
    if all(a.is_negative if is_sympy(a) else a < 0 for a in amounts):
        return -math.inf
    raise DiceError(
        "the game may go on for ever with both gains and losses, so their sum has no mean; "
        "condition on an outcome with given()"
    )
