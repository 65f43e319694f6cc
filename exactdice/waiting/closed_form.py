"""Solve a linear recurrence in a symbolic n, as Binet's formula does for Fibonacci's.

An irreducible factor f of the characteristic polynomial, which occurs m times, contributes

    n**j * (the sum of r**(n + i) / f'(r) over the roots r of f),    for j < m and i < deg f.

These sequences are rational, and are a basis of the solutions. So as many terms as there are of
them fix their weights, by one linear system. Roots of degree 1 and 2 are written out, and the
others stay a `SumOverRoots`. Kronecker deltas put right the terms before the recurrence takes over.
"""

from typing import NamedTuple

import sympy
from flint import fmpq_mat, fmpz_poly

from exactdice import limits
from exactdice.arith.convert import to_mpq, to_sympy
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.types import Expression
from exactdice.errors import DiceError
from exactdice.waiting.law import Law, as_formula
from exactdice.waiting.sum_over_roots import ClosedForm, SumOverRoots
from exactdice.waiting.symbolic_form import check_free, coefficient


class _RootTerm(NamedTuple):
    """n**power * SumOverRoots(f, g, n), where the roots of f are rates of the sequence."""

    power: int
    f: list[Expression]
    g: list[Expression]


def complement(sequence: Recurrence, n: Expression) -> Expression:
    """Return 1 - term n, for every n from 0 on."""
    formula = general_term(sequence, n)
    if isinstance(formula, ClosedForm):
        return ClosedForm(1, *(-term for term in formula.args))
    return 1 - formula


def general_term(sequence: Recurrence, n: Expression) -> Expression:
    """Return term n, for every n from 0 on."""
    limits.ORDER.check(sequence.order, "the closed form")
    limits.DEGREE.check(sequence.delay, "the closed form")
    terms = _root_terms(sequence)
    written = []
    general = to_sympy(0)
    for power, f, g in terms:
        over_roots = n**power * SumOverRoots(f, g, n)
        general += over_roots
        if len(g) <= 2:
            written.append(n**power * _in_radicals(f, g, n))
        else:
            written.append(over_roots)
    for k in range(sequence.delay):
        gap = to_sympy(sequence.term(k)) - general.subs(n, k).doit()
        written.append(gap * sympy.KroneckerDelta(n, k))
    formula = sympy.Add(*written)
    has_square_roots = any(len(term.g) == 2 for term in terms)
    if formula.is_Add and has_square_roots:
        return ClosedForm(*formula.args)
    return formula


def _root_terms(sequence: Recurrence) -> list[_RootTerm]:
    """Return the terms that add up to the sequence, from its delay on."""
    if sequence.order == 0:
        return []
    _, factors = sequence.characteristic.factor()
    weights = iter(_basis_weights(sequence, factors))
    ratio = to_sympy(sequence.ratio)
    terms = []
    for factor, multiplicity in factors:
        degree = factor.degree()
        # The factor's roots are `ratio` times the rates, so f and g are scaled to the rates.
        f = [int(c) * ratio ** (i - degree) for i, c in enumerate(factor.coeffs())]
        for power in range(multiplicity):
            g = [next(weights) * ratio ** (i + 1 - degree) / sequence.scale for i in range(degree)]
            terms.append(_RootTerm(power, f, g))
    return terms


def _basis_weights(sequence: Recurrence, factors: list[tuple[fmpz_poly, int]]) -> list[Expression]:
    """Return the weight of each sequence of the basis, by factor, then by j, then by i."""
    places = range(sequence.delay, sequence.delay + sequence.order)
    columns = []
    for factor, multiplicity in factors:
        sums = _root_sums(factor, places.stop + factor.degree())
        for j in range(multiplicity):
            for i in range(factor.degree()):
                columns.append([k**j * sums[k + i] for k in places])
    terms = fmpq_mat([[sequence.head[k]] for k in places])
    solution = fmpq_mat(columns).transpose().solve(terms)
    return [to_sympy(to_mpq(weight)) for weight in solution.entries()]


def _root_sums(f: fmpz_poly, count: int) -> list[int]:
    """Return the sums of r**k / f'(r) over the roots of f, for k below `count`."""
    power = fmpz_poly([1])
    sums = []
    for _ in range(count):
        sums.append(int(power[f.degree() - 1]))
        power = power.left_shift(1) % f
    return sums


def _in_radicals(f: list[Expression], g: list[Expression], n: Expression) -> Expression:
    """Return SumOverRoots(f, g, n), for an f of degree 1 or 2."""
    if len(g) == 1:
        return g[0] * (-f[0]) ** n
    root_of_discriminant = sympy.sqrt(f[1] ** 2 - 4 * f[0])
    total = to_sympy(0)
    for slope in (root_of_discriminant, -root_of_discriminant):  # that is f'(root)
        root = (slope - f[1]) / 2
        total += ((g[0] + g[1] * root) / slope).expand() * root**n
    return total


def symbolic_cdf(law: Law, n: Expression) -> Expression:
    """Return the cdf of a wait with symbolic weights. Its generating function is pgf / (1 - z)."""
    if not law.is_count:
        raise DiceError("a closed form needs whole values that are not negative")
    z = sympy.Dummy("z")
    pgf = law.pgf_to_solve(z)
    check_free(n, [pgf])
    return coefficient(pgf / (1 - z), z, n)


def listed(law: Law, n: Expression) -> Expression:
    """Return the cdf of a wait with finitely many values, with a Kronecker delta for each."""
    last = law.last() or 0
    limits.DEGREE.check(last, "the closed form")
    never = as_formula(law.never())
    gaps = [(as_formula(law.sf(k)) - never) * sympy.KroneckerDelta(n, k) for k in range(last)]
    formula: Expression = 1 - never - sympy.Add(*gaps)
    return formula
