"""The Laurent series of a Markov reward process, in a vanishing discount.

With the transition matrix P and the mean reward r of each node, the discounted value is a series in
the interest rate. Its terms are

    the drift  g = P* r,    the bias  h = H r,    and then -H times the last term, for ever.

P* is the limiting matrix, which takes the long-run mean. H is the deviation matrix: H f is the sum,
over all steps, of f less its long-run mean. The drift is the literature's gain, a word that is
taken here. Where it is 0, the bias is the total reward.
"""

from collections.abc import Iterator, Sequence
from typing import cast

from gmpy2 import mpq

from exactdice.arith.rings import INTEGERS, FieldElement
from exactdice.arith.types import Integer
from exactdice.chains.model import Model
from exactdice.chains.stationary import CycleVisits
from exactdice.linalg import Solver, Vector, as_integer, as_integers


def laurent_terms(model: Model, earnings: Sequence[Integer]) -> Iterator[Vector]:
    """Yield the drift, the bias and the later terms. A node earns earnings / its total weight."""
    recurrent_nodes = []
    for recurrent_class in model.recurrent_classes:
        recurrent_nodes += recurrent_class
    if any(earnings[node] for node in recurrent_nodes):
        return _terms_with_drift(model, earnings)
    return _terms_without_drift(model, earnings, recurrent_nodes)


def _terms_without_drift(
    model: Model, earnings: Sequence[Integer], recurrent_nodes: list[int]
) -> Iterator[Vector]:
    """Only transient nodes earn. Then H acts as the fundamental matrix (I - Q)^-1."""
    yield Vector([0] * len(earnings))
    system, totals = model.system(fixed=recurrent_nodes)
    solver = Solver(system, model.graph.condensation)
    right = Vector(earnings)
    while True:
        term = solver.exact(right, None, transposed=False)
        yield term
        numerators = [-total * x for total, x in zip(totals, term.numerators, strict=True)]
        right = Vector(numerators, term.denominator)


def _terms_with_drift(model: Model, earnings: Sequence[Integer]) -> Iterator[Vector]:
    operators = _LongRunOperators(model)
    rewards = []
    for node, earned in enumerate(earnings):
        total = sum(weight for _, weight in model.row(node))
        rewards.append(mpq(earned, as_integer(total) or 1))
    yield _as_vector(operators.long_run_mean(rewards))
    term = operators.deviation(rewards)
    while True:
        yield _as_vector(term)
        term = [-x for x in operators.deviation(term)]


def _as_vector(values: list[mpq]) -> Vector:
    return Vector(*INTEGERS.common(cast(list[FieldElement], values)))


class _LongRunOperators:
    """P* and H, by the system in which the first node of each recurrent class is fixed."""

    def __init__(self, model: Model) -> None:
        self._classes = model.recurrent_classes
        system, totals = model.system(fixed=[nodes[0] for nodes in self._classes])
        self._solver = Solver(system)
        self._totals = as_integers(totals)
        self._visits = as_integers(CycleVisits(model).exact().numerators)

    def _solve(self, right: list[mpq]) -> list[mpq]:
        solution = self._solver.exact(_as_vector(right), None, transposed=False)
        denominator = as_integer(solution.denominator)
        return [mpq(numerator, denominator) for numerator in as_integers(solution.numerators)]

    def long_run_mean(self, f: list[mpq]) -> list[mpq]:
        """Return P* f: the stationary mean on each class, and the mean of those elsewhere."""
        right = [mpq(0)] * len(f)
        for nodes in self._classes:
            weighted = sum([f[node] * self._visits[node] for node in nodes], mpq(0))
            right[nodes[0]] = weighted / sum(self._visits[node] for node in nodes)
        return self._solve(right)

    def deviation(self, f: list[mpq]) -> list[mpq]:
        """Return H f: the solution x of (I - P) x = f - P* f that has P* x = 0."""
        means = self.long_run_mean(f)
        right = [(x - mean) * total for x, mean, total in zip(f, means, self._totals, strict=True)]
        some_solution = self._solve(right)
        offsets = self.long_run_mean(some_solution)
        return [x - offset for x, offset in zip(some_solution, offsets, strict=True)]
