"""A recurrence solved in a symbolic n, as a sum over the roots of its polynomial.

Roots of degree 1 and 2 are written out. For the others, sympy's RootSum hangs when n is
substituted. So their sum is an expression of our own, which is evaluated without finding any root.
"""

from typing import Any

import sympy
from flint import fmpq_mat, fmpq_poly, fmpz_poly

from exactdice import limits
from exactdice.arith.convert import to_fmpq, to_mpq, to_sympy
from exactdice.arith.recurrence import Recurrence, power_of_x
from exactdice.arith.types import Exact
from exactdice.storing import named, recipe
from exactdice.waiting.law import Law, as_formula

_ROOT = sympy.Symbol("r")


class ClosedForm(sympy.Add):  # type: ignore[misc]
    """A sum whose `doit` also multiplies out the powers of square roots, once n is a number."""

    def doit(self, **hints: object) -> Exact:
        """Return the rational value, if there is no symbol."""
        value = sympy.Add(*(term.doit(**hints) for term in self.args))
        return value if value.free_symbols else value.expand()

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return recipe(named("closed form"), *self.args)


class SumOverRoots(sympy.Expr):  # type: ignore[misc]
    """The sum of g(r) * r**n / f'(r) over the roots r of f, which is monic and squarefree.

    The arguments are the coefficients of f and of g, lowest first, and n. By a formula of Euler
    and Jacobi, the sum is the coefficient of r**(deg f - 1) in g * r**n modulo f.
    """

    is_commutative = True

    def __new__(cls, f: Any, g: Any, n: Exact) -> Exact:
        return super().__new__(cls, sympy.Tuple(*f), sympy.Tuple(*g), sympy.sympify(n, strict=True))

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return recipe(named("sum over roots"), *self.args)

    def doit(self, **hints: object) -> Exact:
        """Return the rational value, if n is a whole number from 0 on."""
        n = self.args[2].doit()
        if not (n.is_Integer and n >= 0):
            return self
        f, g = (fmpq_poly([to_fmpq(c) for c in part]) for part in self.args[:2])
        size = limits.digits_in_power(int(f.denom()), n)
        limits.POLYNOMIAL.check(size, "the closed form", limits.USE_CERTIFIED)
        return to_sympy(to_mpq((power_of_x(int(n), f) * g % f)[f.degree() - 1]))

    def _eval_evalf(self, prec: int) -> Exact:
        value = self.doit()
        return None if value is self else value._eval_evalf(prec)

    def _parts(self) -> tuple[Exact, Exact]:
        """Return f(r) and the summand."""
        f, g = (sympy.Poly(part[::-1], _ROOT).as_expr() for part in self.args[:2])
        return f, g * _ROOT ** self.args[2] / f.diff(_ROOT)

    def _sympystr(self, printer: Any) -> str:
        f, summand = map(printer._print, self._parts())
        return f"RootSum({f}, Lambda(r, {summand}))"

    def _latex(self, printer: Any) -> str:
        f, summand = map(printer._print, self._parts())
        return rf"\left(\sum_{{r :\, {f} = 0}} {summand}\right)"


def complement(sequence: Recurrence, n: Exact) -> Exact:
    """Return 1 - term n, for every n from 0 on.

    An irreducible factor f that occurs m times contributes n**j * SumOverRoots(f, r**i, n), for
    j < m and i < deg f. As many terms of the sequence as there are such parts fix their weights.
    The few terms before the recurrence takes over are put right by Kronecker deltas.
    """
    limits.ORDER.check(sequence.order, "the closed form")
    limits.DEGREE.check(sequence.delay, "the closed form")
    factors = sequence.characteristic.factor()[1] if sequence.order else []
    places = range(sequence.delay, sequence.delay + sequence.order)
    columns = []
    for f, power in factors:
        sums = _unit_sums(f, places.stop + f.degree())
        for j in range(power):
            columns += [[k**j * sums[k + i] for k in places] for i in range(f.degree())]
    targets = fmpq_mat([[sequence.head[k]] for k in places])
    weights = iter(fmpq_mat(columns).transpose().solve(targets).entries() if columns else ())
    parts, general, ratio = [], [], sympy.Integer(sequence.ratio)
    for f, power in factors:
        degree = f.degree()
        # The roots of f are `ratio` times the rates, so both polynomials are scaled to the rates.
        rates = [int(c) * ratio ** (i - degree) for i, c in enumerate(f.coeffs())]
        for j in range(power):
            g = [to_sympy(to_mpq(next(weights))) * ratio ** (i + 1 - degree) for i in range(degree)]
            g = [c / sequence.scale for c in g]
            general.append(n**j * SumOverRoots(rates, g, n))
            parts.append(n**j * _in_radicals(rates, g, n) if degree <= 2 else general[-1])
    form = sympy.Add(*general)
    gaps = (to_sympy(sequence.term(k)) - form.subs(n, k).doit() for k in range(sequence.delay))
    parts += [gap * sympy.KroneckerDelta(n, k) for k, gap in enumerate(gaps)]
    whole = 1 - sympy.Add(*parts)
    return (
        ClosedForm(*whole.args)
        if whole.is_Add and any(f.degree() == 2 for f, _ in factors)
        else whole
    )


def listed(law: Law, n: Exact) -> Exact:
    """Return the cdf of a wait with finitely many values, with a Kronecker delta for each."""
    last = law.last() or 0
    limits.DEGREE.check(last, "the closed form")
    never = as_formula(law.never())
    gaps = [(as_formula(law.sf(k)) - never) * sympy.KroneckerDelta(n, k) for k in range(last)]
    return 1 - never - sympy.Add(*gaps)


def _in_radicals(f: list[Exact], g: list[Exact], n: Exact) -> Exact:
    """Return SumOverRoots(f, g, n), for an f of degree 1 or 2."""
    if len(g) == 1:
        return g[0] * (-f[0]) ** n
    spread = sympy.sqrt(f[1] ** 2 - 4 * f[0])
    roots = (((side * spread - f[1]) / 2, side * spread) for side in (1, -1))
    return sympy.Add(*(((g[0] + g[1] * r) / slope).expand() * r**n for r, slope in roots))


def _unit_sums(f: fmpz_poly, count: int) -> list[int]:
    """Return the sums of r**k / f'(r) over the roots of f, for k below `count`."""
    power, sums = fmpz_poly([1]), []
    for _ in range(count):
        sums.append(int(power[f.degree() - 1]))
        power = power.left_shift(1) % f
    return sums
