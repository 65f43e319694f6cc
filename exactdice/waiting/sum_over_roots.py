"""Two sympy expressions of our own, in which closed forms are written.

sympy's RootSum hangs when n is substituted in it. `SumOverRoots` is the same sum, and is evaluated
without finding any root.
"""

from collections.abc import Iterable
from typing import Any

import sympy
from flint import fmpq_poly

from exactdice import limits
from exactdice.arith.convert import to_fmpq, to_mpq, to_sympy
from exactdice.arith.recurrence import power_of_x
from exactdice.arith.types import Exact, Expression
from exactdice.storing import named, recipe

_ROOT = sympy.Symbol("r")


class ClosedForm(sympy.Add):
    """A sum whose `doit` also multiplies out the powers of square roots, once n is a number."""

    def doit(self, **hints: object) -> Expression:
        """Return the rational value, if there is no symbol."""
        value: Expression = sympy.Add(*(term.doit(**hints) for term in self.args))
        if value.free_symbols:
            return value
        return value.expand()

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return recipe(named("closed form"), *self.args)


class SumOverRoots(sympy.Expr):
    """The sum of g(r) * r**n / f'(r) over the roots r of f, which is monic and squarefree.

    The arguments are the coefficients of f and of g, lowest first, and n. By a formula of Euler
    and Jacobi, the sum is the coefficient of r**(deg f - 1) in g * r**n modulo f.
    """

    is_commutative = True

    def __new__(cls, f: Iterable[Exact], g: Iterable[Exact], n: Exact) -> "SumOverRoots":
        arguments = sympy.Tuple(*f), sympy.Tuple(*g), sympy.sympify(n, strict=True)
        return super().__new__(cls, *arguments)

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return recipe(named("sum over roots"), *self.args)

    def doit(self, **hints: object) -> Expression:
        """Return the rational value, if n is a whole number from 0 on."""
        n = self.args[2].doit()
        if not (n.is_Integer and n >= 0):
            return self
        f = _flint_polynomial(self.args[0])
        g = _flint_polynomial(self.args[1])
        size = limits.digits_in_power(int(f.denom()), n)
        limits.POLYNOMIAL.check(size, "the closed form", limits.USE_CERTIFIED)
        remainder = power_of_x(int(n), f) * g % f
        return to_sympy(to_mpq(remainder[f.degree() - 1]))

    def _eval_evalf(self, prec: int) -> object:
        value = self.doit()
        if value is self:
            return None
        return value._eval_evalf(prec)

    def _printed(self, printer: Any) -> tuple[str, str]:
        """Return f(r) and the summand, as text."""
        f = _in_the_root(self.args[0])
        summand = _in_the_root(self.args[1]) * _ROOT ** self.args[2] / f.diff(_ROOT)
        return printer._print(f), printer._print(summand)

    def _sympystr(self, printer: Any) -> str:
        f, summand = self._printed(printer)
        return f"RootSum({f}, Lambda(r, {summand}))"

    def _latex(self, printer: Any) -> str:
        f, summand = self._printed(printer)
        return rf"\left(\sum_{{r :\, {f} = 0}} {summand}\right)"


def _flint_polynomial(coefficients: Expression) -> fmpq_poly:
    return fmpq_poly([to_fmpq(c) for c in coefficients.args])


def _in_the_root(coefficients: Expression) -> Expression:
    polynomial: Expression = sympy.Poly(coefficients.args[::-1], _ROOT).as_expr()
    return polynomial
