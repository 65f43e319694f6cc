"""The mean time to absorption, and the chance of each end, from every node.

These are t = N 1 and B = N R of Kemeny and Snell (Finite Markov Chains, ch. 3). Each column is one
right side for the same factors. Under a condition with the chances h, row i is divided by h[i].
The graph alone tells which entries are 0, 1 or infinite.
"""

import math
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

from flint import arb
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import public
from exactdice.arith.progress import progress
from exactdice.arith.rings import INTEGERS
from exactdice.arith.types import Exact, Rational
from exactdice.chains.chain import Chain, ChainQuestion, Scalar
from exactdice.chains.duration import mean_rolls
from exactdice.chains.model import Entry
from exactdice.reals import Real, computed

V = TypeVar("V")

_SUBJECT = "the table of all starts"


def fates(chain: Chain) -> list[frozenset[int]]:
    """Return each end that the condition allows; then, as one, any recurrent classes."""
    ends = chain.model.ends
    if chain.condition is not None:
        return [frozenset([end]) for end in ends if end in chain.condition]
    found = [frozenset([end]) for end in ends]
    if chain.model.recurrent_classes:
        found.append(frozenset[int]().union(*chain.model.recurrent_classes))
    return found


def from_all_starts(chain: Chain, nodes: Sequence[int]) -> list[list[Rational | float]]:
    """Return for each node the mean, and then the chance of each of the `fates`."""
    cells = len(nodes) * (1 + len(fates(chain)))

    def answer(start: Chain, question: ChainQuestion, *arguments: Hashable) -> Rational:
        value = start.exact(question, *arguments)
        if chain.ring is INTEGERS:
            digits = limits.digits_in_bits(2 * value.denominator.bit_length() * cells)
            limits.POLYNOMIAL.check(digits, _SUBJECT, limits.USE_CERTIFIED)
        return public(value)

    return _table(chain, nodes, answer, public(mpq(0)), public(mpq(1)))


def certified_from_all_starts(chain: Chain, nodes: Sequence[int]) -> list[list[Real | float]]:
    """Return the same as Reals, without their fractions. They cannot be pickled."""

    def answer(start: Chain, question: ChainQuestion, *arguments: Hashable) -> Real:
        return computed(_ball, start, question, *arguments, exact=_exact)

    return _table(chain, nodes, answer, Real(0), Real(1))


def _table(
    chain: Chain, nodes: Sequence[int], answer: Callable[..., V], zero: V, one: V
) -> list[list[V | float]]:
    columns = fates(chain)
    limits.CELLS.check(len(nodes) * (1 + len(columns)), _SUBJECT, limits.FEWER_STATES)
    leads_to = [chain.model.graph.leading_to(goals) for goals in columns]
    has_never = chain.condition is None and bool(chain.model.recurrent_classes)
    table = []
    for node in progress(nodes, "filling the table", len(nodes)):
        start = chain.starting([Entry(node)])
        are_possible = [bool(mask[node]) for mask in leads_to]
        is_sure = sum(are_possible) == 1
        row: list[V | float] = []
        if has_never and are_possible[-1]:
            row.append(math.inf)
        else:
            row.append(answer(start, mean_rolls))
        for goals, is_possible in zip(columns, are_possible, strict=True):
            if not is_possible:
                row.append(zero)
            elif is_sure:
                row.append(one)
            else:
                row.append(answer(start, _chance_by_values, goals))
        table.append(row)
    return table


def _chance_by_values(start: Chain, goals: frozenset[int], bits: int) -> Scalar:
    """Return the chance of the goals, from a solution that all starts share, however many ends."""
    chance = start.value(start.indicator(goals), bits)
    if start.condition is None:
        return chance
    return chance / start.value(start.indicator(start.condition), bits)


def _exact(start: Chain, question: ChainQuestion, *arguments: Hashable) -> Exact:
    return start.exact(question, *arguments)


def _ball(start: Chain, question: ChainQuestion, *arguments_and_bits: int) -> arb:
    *arguments, bits = arguments_and_bits
    return start.ball(question, *arguments, bits=bits)
