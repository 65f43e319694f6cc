"""The evaluator, on which every check rests, against sympy's own values."""

import pytest
import sympy
from gmpy2 import mpq

from exactdice.formulas.evaluation import Undefined, birthday_sum, value_of

n = sympy.Symbol("n")


@pytest.mark.parametrize(
    "text",
    [
        "(-1)**n + (-2/3)**(1 - n) + 0**n + (1 - 1/(n + 1))**n",
        "factorial(n) + subfactorial(n) + RisingFactorial(-7/3, n)",
        "binomial(5, n) + binomial(2*n, n - 1) + catalan(n)",
        "harmonic(n) + harmonic(2*n, 3) + fibonacci(n) + lucas(n)",
        "floor(-n**2/4) + Mod(n - 5, 3)",
        "Piecewise((harmonic(n/2), Eq(Mod(n, 2), 0)), (1/n, True))",
        "Sum(n/j, (j, 1, n))",
        str(birthday_sum(n + 1)),
    ],
)
def test_values(text):
    expression = sympy.sympify(text)
    for k in range(9):
        value = value_of(expression, {n: mpq(k)})
        assert sympy.Rational(str(value)) == expression.subs(n, k).doit()


@pytest.mark.parametrize(
    "text",
    ["1/(n - 1)", "2**(n/2)", "harmonic(n - 2)", "factorial(n/2)", "Sum(j, (j, 3, n))", "pi*n"],
)
def test_no_value(text):
    with pytest.raises(Undefined):
        value_of(sympy.sympify(text), {n: mpq(1)})
