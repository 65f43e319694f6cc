"""A recurrence solved in a symbolic n, as a sum over the roots of its polynomial.

Those roots have no form in radicals, and sympy's RootSum hangs when n is substituted. So the sum
is an expression of our own, which is evaluated without finding any root.
"""

from typing import Any

import sympy
from flint import fmpq_mat, fmpq_poly, fmpz_poly

from exactdice.arith import limits
from exactdice.arith.convert import Exact, to_fmpq, to_mpq, to_sympy
from exactdice.arith.recurrence import Recurrence, power_of_x

_ROOT = sympy.Symbol("r")


class SumOverRoots(sympy.Expr):  # type: ignore[misc]
    """The sum of g(r) * r**n / f'(r) over the roots r of f, which is monic and squarefree.

    The arguments are the coefficients of f and of g, lowest first, and n. By a formula of Euler
    and Jacobi, the sum is the coefficient of r**(deg f - 1) in g * r**n modulo f.
    """

    is_commutative = True

    def __new__(cls, f: Any, g: Any, n: Exact) -> Exact:
        return super().__new__(cls, sympy.Tuple(*f), sympy.Tuple(*g), sympy.sympify(n, strict=True))

    def doit(self, **hints: object) -> Exact:
        """Return the rational value, if n is a whole number from 0 on."""
        n = self.args[2].doit()
        if not (n.is_Integer and n >= 0):
            return self
        f, g = (fmpq_poly([to_fmpq(c) for c in part]) for part in self.args[:2])
        size = limits.digits_in_power(f.denom(), n)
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


def closed_form(sequence: Recurrence, n: Exact) -> Exact:
    """Return term n, for every n from 0 on.

    An irreducible factor f that occurs m times contributes n**j * SumOverRoots(f, r**i, n), for
    j < m and i < deg f. As many terms of the sequence as there are such parts fix their weights.
    The few terms before the recurrence takes over are put right by Kronecker deltas.
    """
    limits.ORDER.check(sequence.order, "the closed form")
    factors = sequence.characteristic.factor()[1] if sequence.order else []
    places = range(sequence.delay, sequence.delay + sequence.order)
    columns = []
    for f, power in factors:
        sums = _unit_sums(f, places.stop + f.degree())
        for j in range(power):
            columns += [[k**j * sums[k + i] for k in places] for i in range(f.degree())]
    targets = fmpq_mat([[sequence.head[k]] for k in places])
    weights = iter(fmpq_mat(columns).transpose().solve(targets).entries() if columns else ())
    parts, ratio = [], sympy.Integer(sequence.ratio)
    for f, power in factors:
        degree = f.degree()
        # The roots of f are `ratio` times the rates, so both polynomials are scaled to the rates.
        rates = [int(c) * ratio ** (i - degree) for i, c in enumerate(f.coeffs())]
        for j in range(power):
            g = [to_sympy(to_mpq(next(weights))) * ratio ** (i + 1 - degree) for i in range(degree)]
            g = [c / sequence.scale for c in g]
            parts.append(
                n**j * (g[0] * (-rates[0]) ** n if degree == 1 else SumOverRoots(rates, g, n))
            )
    form = sympy.Add(*parts)
    gaps = (to_sympy(sequence.term(k)) - form.subs(n, k).doit() for k in range(sequence.delay))
    return form + sympy.Add(*(gap * sympy.KroneckerDelta(n, k) for k, gap in enumerate(gaps)))


def _unit_sums(f: fmpz_poly, count: int) -> list[int]:
    """Return the sums of r**k / f'(r) over the roots of f, for k below `count`."""
    power, sums = fmpz_poly([1]), []
    for _ in range(count):
        sums.append(int(power[f.degree() - 1]))
        power = power.left_shift(1) % f
    return sums
