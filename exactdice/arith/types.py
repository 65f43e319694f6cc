"""The types of exact numbers.

None of them admits a float, so mypy finds a division of two integers. It checks against the stubs
for gmpy2 and sympy in .ci/stubs.
"""

from fractions import Fraction
from typing import TYPE_CHECKING, Any, TypeAlias

from gmpy2 import mpq, mpz

if TYPE_CHECKING:
    from sympy import Expr
else:
    Expr = Any  # sympy is slow to import

Integer: TypeAlias = int | mpz
Ratio: TypeAlias = int | mpz | mpq | Fraction  # any rational number
Expression: TypeAlias = Expr

# What a formula works on: a rational, or an expression where the input had symbols.
Exact: TypeAlias = Ratio | Expression

# What users get for an exact answer.
Rational: TypeAlias = Fraction | Expression
