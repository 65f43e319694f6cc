"""Geometric sums, and two chances from a d6.

    a + a r + ... + a r**(n - 1) = a (1 - r**n) / (1 - r)

That follows by induction. For |r| < 1, Bernoulli's inequality (1 + h)**n >= 1 + n h shows that r**n
tends to 0, so the infinite sum is a / (1 - r).
"""

import sympy

from exactdice.arith import sums
from exactdice.arith.types import Expression
from exactdice.proofs.algebra.proof import Proof
from exactdice.proofs.verdict import Verdict
from exactdice.schemes import Scheme

a, r = sympy.symbols("a r")
h = sympy.Symbol("h", positive=True)
n, k = sympy.symbols("n k", integer=True, nonnegative=True)


def geometric_finite(total: Expression = a * (1 - r**n) / (1 - r)) -> Verdict:
    """The finite geometric sum."""
    proof = Proof(f"The sum of a r^k for k < n is {total}.", "r is not 1; n is a whole number")
    proof.induction(n, total, 0, total + a * r**n, "the formula")
    proof.equal(
        "It is the library's infinite sum, less the same from term n on:",
        sums.geometric_sum(a, r) - sums.geometric_sum(a * r**n, r),
        total,
    )
    return proof.verdict()


def geometric_infinite(total: Expression = a / (1 - r)) -> Verdict:
    """The infinite geometric sum."""
    proof = Proof(f"The sum of a r^k for all k >= 0 is {total}.", "|r| < 1")
    proof.equal("This is the library's formula:", sums.geometric_sum(a, r), total)
    partial = total - r**n * total
    proof.induction(n, partial, 0, partial + a * r**n, "the sum of n terms, (1 - r^n) times it,")
    proof.equal(
        "If r is not 0, put |r| = 1/(1 + h) with h > 0. At n = 0, (1 + h)^n is",
        (1 + h) ** 0,
        1 + 0 * h,
    )
    proof.above(
        "If (1 + h)^n >= 1 + n h, the same holds for n + 1, and so by induction for all:",
        (1 + h) * (1 + n * h),
        1 + (n + 1) * h,
        or_equal=True,
    )
    proof.above(
        "So |r|^n is at most 1/(1 + n h), and for n > 0 that is below",
        1 / ((n + 1) * h),
        1 / (1 + (n + 1) * h),
    )
    proof.cite("The Archimedean property: 1/n tends to 0")
    return proof.verdict()


def _from_d6(deciding: int, chance: Expression) -> Verdict:
    proof = Proof(
        f"Roll a d6 until it shows at most {deciding}. That roll is a 1 with chance {chance}.",
        "the die is fair",
    )
    first = sympy.Rational(1, 6)
    ratio = sympy.Rational(6 - deciding, 6)
    proof.series(first, ratio, chance)
    proof.equal("The library's sum agrees:", sums.geometric_sum(first, ratio), chance)
    scheme = Scheme(f"1/{deciding}", method="rejection")
    outcomes = [scheme.play([face]) for face in range(1, 7)]
    rule = [True] + [False] * (deciding - 1) + [None] * (6 - deciding)
    proof.fact("The library's scheme plays this rule, on each of the six faces.", outcomes == rule)
    return proof.verdict()


def d6_fifth(chance: Expression = sympy.S.One / 5) -> Verdict:
    """1/5 from a d6."""
    return _from_d6(5, chance)


def d6_quarter(chance: Expression = sympy.S.One / 4) -> Verdict:
    """1/4 from a d6."""
    return _from_d6(4, chance)
