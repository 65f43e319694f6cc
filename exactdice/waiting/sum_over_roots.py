"""Two sympy expressions of our own, in which closed forms are written.

sympy's RootSum hangs when n is substituted in it. `SumOverRoots` is the same sum, and is evaluated
without finding any root.
"""

import math
from collections.abc import Iterable
from typing import Any

import sympy
from flint import fmpq_poly

from exactdice import limits
from exactdice.arith.convert import to_fmpq, to_mpq, to_sympy
from exactdice.arith.recurrence import power_of_x
from exactdice.arith.types import Exact, Expression
from exactdice.storing import named, recipe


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
    and Jacobi, the sum is the coefficient of r**(deg f - 1) in g * r**n modulo f. That is a
    polynomial in the coefficients, so it holds on where they have symbols and two roots meet.
    """

    is_commutative = True

    def __new__(cls, f: Iterable[Exact], g: Iterable[Exact], n: Exact) -> "SumOverRoots":
        arguments = sympy.Tuple(*f), sympy.Tuple(*g), sympy.sympify(n, strict=True)
        return super().__new__(cls, *arguments)

    def __reduce_ex__(self, protocol: object) -> tuple[Any, ...]:
        return recipe(named("sum over roots"), *self.args)

    def doit(self, **hints: object) -> Expression:
        """Return the value without roots, if n is a whole number from 0 on."""
        if self.has(sympy.nan, sympy.zoo):
            return sympy.nan
        n = self.args[2].doit()
        if not (n.is_Integer and n >= 0):
            return self
        if not all(c.is_Rational for c in self.args[0].args + self.args[1].args):
            return _in_any_coefficients(self.args[0], self.args[1], int(n))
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

    @property
    def _root(self) -> Expression:
        """The symbol that stands for a root in print: r, unless that name is taken."""
        taken = {symbol.name for symbol in self.free_symbols}
        name = "r"
        while name in taken:
            name += "r"
        return sympy.Symbol(name)

    def _printed(self, printer: Any) -> tuple[str, str]:
        """Return f(r) and the summand, as text."""
        root = self._root
        f = _in_the_root(self.args[0], root)
        summand = _in_the_root(self.args[1], root) * root ** self.args[2] / f.diff(root)
        return printer._print(f), printer._print(summand)

    def _sympystr(self, printer: Any) -> str:
        f, summand = self._printed(printer)
        return f"RootSum({f}, Lambda({self._root}, {summand}))"

    def _latex(self, printer: Any) -> str:
        f, summand = self._printed(printer)
        return rf"\left(\sum_{{{self._root} :\, {f} = 0}} {summand}\right)"


def _flint_polynomial(coefficients: Expression) -> fmpq_poly:
    return fmpq_poly([to_fmpq(c) for c in coefficients.args])


def _in_the_root(coefficients: Expression, root: Expression) -> Expression:
    return sympy.Add(*(c * root**power for power, c in enumerate(coefficients.args)))


def _in_any_coefficients(f: Expression, g: Expression, n: int) -> Expression:
    """Return the sum where a coefficient is no rational, in the domain that sympy finds for f."""
    symbols = len(f.free_symbols)
    limits.SYMBOLIC_TERMS.check(math.comb(n + symbols, symbols), "the closed form at this n")
    root = sympy.Dummy()
    modulus = sympy.Poly(f.args[::-1], root)
    shift = sympy.Poly(root, root)
    power = modulus.one
    for bit in f"{n:b}":
        power = (power * power * shift ** int(bit)).rem(modulus, auto=False)
    terms = []
    for weight in g.args:
        terms.append(weight * power.nth(modulus.degree() - 1))
        power = (power * shift).rem(modulus, auto=False)
    return sympy.Add(*terms)
