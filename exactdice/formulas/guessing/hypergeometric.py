"""Write a sequence whose ratio h(n + 1) / h(n) is a rational function, in powers and factorials.

A factor n + x of the ratio gives Gamma(n + x). Up to a rational function of n, which the fit
supplies, only x modulo 1 matters. By Gauss's multiplication formula, the Gammas for x = 0, 1/d,
..., (d - 1)/d together are (d n)! / d**(d n).
"""

import math
from collections import Counter
from fractions import Fraction

import sympy
from flint import fmpz_poly

from exactdice.arith.convert import to_sympy
from exactdice.arith.types import Expression

_LARGEST_MULTIPLE = 12  # in a factorial such as (6 n)!


def hypergeometric_term(top: fmpz_poly, bottom: fmpz_poly, n: Expression) -> Expression:
    """Return a term whose ratio is top / bottom, up to a rational function of n.

    Factors that are not linear are left out. If they do not cancel, the fit fails.

    >>> hypergeometric_term(fmpz_poly([2, 4]), fmpz_poly([2, 1]), sympy.Symbol("n"))
    binomial(2*n, n)
    """
    rate, exponents = _factored(top, bottom)
    gammas = Counter[Fraction]()
    for x, exponent in exponents.items():
        gammas[x % 1] += exponent

    factorials = Counter[int]()  # the exponent of (d n)!, by d
    for d in range(_LARGEST_MULTIPLE, 0, -1):
        own = {gammas[Fraction(k, d)] for k in range(d) if math.gcd(k, d) == 1}
        if len(own) == 1:
            factorials[d] = own.pop()
            rate /= Fraction(d**d) ** factorials[d]
            for k in range(d):
                gammas[Fraction(k, d)] -= factorials[d]

    factors = [to_sympy(rate) ** n]
    for d in range(_LARGEST_MULTIPLE, 1, -1):  # (d n)! / (n! ((d - 1) n)!) is a binomial
        for sign in (1, -1):
            while _has_binomial(factorials, d, sign):
                factors.append(sympy.binomial(d * n, n) ** sign)
                factorials[d] -= sign
                factorials[d - 1] += sign
                factorials[1] += sign
    for d, exponent in factorials.items():
        factors.append(sympy.factorial(d * n) ** exponent)
    for x, exponent in gammas.items():
        factors.append(sympy.RisingFactorial(to_sympy(x), n) ** exponent)
    return sympy.Mul(*factors)


def literal_term(top: fmpz_poly, bottom: fmpz_poly, n: Expression) -> Expression:
    """Return a term with a rising or falling product for each factor, however large its x is.

    >>> literal_term(fmpz_poly([365, -1]), fmpz_poly([365]), sympy.Symbol("n"))
    binomial(365, n)*factorial(n)/365**n
    """
    rate, exponents = _factored(top, bottom)
    factors = []
    for x, exponent in exponents.items():
        if x.denominator != 1:
            product = sympy.RisingFactorial(to_sympy(x), n)
        elif x < 0:
            product = sympy.binomial(-x, n) * sympy.factorial(n)
            rate *= Fraction(-1) ** exponent
        elif x <= 1:
            product = sympy.factorial(n)
        else:
            product = sympy.binomial(n + x - 1, x - 1) * sympy.factorial(n)
        factors.append(product**exponent)
    return sympy.Mul(to_sympy(rate) ** n, *factors)


def _has_binomial(factorials: Counter[int], d: int, sign: int) -> bool:
    below = Counter([1, d - 1])
    if sign * factorials[d] < 1:
        return False
    return all(-sign * factorials[part] >= count for part, count in below.items())


def _factored(top: fmpz_poly, bottom: fmpz_poly) -> tuple[Fraction, Counter[Fraction]]:
    """Return the limit of top / bottom over its power of n, and the exponent of each n + x."""
    exponents = Counter[Fraction]()
    for polynomial, sign in ((top, 1), (bottom, -1)):
        _, factors = polynomial.factor()
        for factor, multiplicity in factors:
            if factor.degree() == 1:
                exponents[Fraction(int(factor[0]), int(factor[1]))] += sign * multiplicity
    return Fraction(int(top.leading_coefficient()), int(bottom.leading_coefficient())), exponents
