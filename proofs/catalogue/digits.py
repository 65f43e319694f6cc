"""The digit method: on throw i, a(i) faces win, the last face goes on, and the others lose.

On a die with N sides, throw i is made with chance N**-(i - 1). So a win has the chance

    a(1)/N + a(2)/N**2 + a(3)/N**3 + ...,

which is the number whose digits in base N are the a(i). Whatever they are, a throw decides with
chance (N - 1)/N, so the mean number of throws is N/(N - 1).
"""

from fractions import Fraction
from typing import cast

import sympy

from exactdice.arith import sums
from exactdice.arith.types import Expression
from exactdice.proofs.algebra.expressions import as_expression
from exactdice.proofs.algebra.proof import Proof
from exactdice.proofs.catalogue import cross_checks
from exactdice.proofs.verdict import Verdict
from exactdice.reals import Real
from exactdice.schemes import Scheme, tree
from exactdice.schemes.cases import Deal
from exactdice.waiting import RoundsLaw

N, m = sympy.symbols("N m", integer=True, positive=True)
i, k = sympy.symbols("i k", integer=True, nonnegative=True)
a = sympy.Function("a")

_TERM = a(i) / N**i
_DIGITS = "N >= 2; the a(i) are digits in base N, and the expansion does not end"


def _deal(digit: Expression, base: Expression) -> Deal:
    """Run the library's rule for one throw on symbols. It only adds and multiplies the shares."""
    return Deal(cast(list[int], tree.bet_shares(digit, base)), [1, 1])


def digit_chance(term: Expression = _TERM) -> Verdict:
    """The digit method wins with the chance that its digits spell."""
    proof = Proof(f"The digit method wins with chance the sum of {term} for i >= 1.", _DIGITS)
    deal = _deal(a(k + 1), N)
    goes_on = (N - deal.size) / N
    proof.equal("In the library's rule, a throw leads to another with chance", goes_on, 1 / N)
    proof.induction(k, N**-k, 1, goes_on / N**k, "the chance N^-k that throw k + 1 is made")
    proof.equal("It is made and wins with chance", deal.shares[0] / N / N**k, term.subs(i, k + 1))
    proof.fact(
        "Besides, the library plays and samples the true digits of 1/pi and 1/e.",
        cross_checks.digits(),
    )
    return proof.verdict()


def digit_remainder(bound: Expression = N**-k) -> Verdict:
    """What k throws leave open."""
    proof = Proof(f"The wins after throw k have a chance of at most {bound}.", _DIGITS)
    winning, losing = tree.bet_shares(N - 1, N)
    proof.equal("No digit can pass N - 1, since the number of losing faces is then", losing, 0)
    first = as_expression(winning) / N ** (k + 1)
    proof.series(first.subs(N, m + 1), 1 / (m + 1), bound.subs(N, m + 1))
    tail = sums.geometric_sum(first, 1 / N)
    proof.equal("So those wins add up to at most", tail, bound)
    return proof.verdict()


def digit_throws(mean: Expression = N / (N - 1)) -> Verdict:
    """The mean cost of the digit method."""
    proof = Proof(f"The digit method takes {mean} throws on average.", _DIGITS)
    deciding = _deal(a(k), m + 1).size
    proof.equal(
        "With N = m + 1, whatever the digit, the number of faces that decide is", deciding, m
    )
    proof.series(1, 1 / (m + 1), mean.subs(N, m + 1))
    proof.cite("The mean of a wait is the sum of its tail")
    law = RoundsLaw(m, m + 1)
    proof.equal("The library's solver agrees:", law.mean(), mean.subs(N, m + 1))
    proof.fact(
        "Besides, the durations of the library's schemes are those of their play.",
        cross_checks.trees(),
    )
    return proof.verdict()


def _seventh(base: int, block: str, rule: str) -> Verdict:
    proof = Proof(
        f"0.({block}) in base {base} is 1/7, which is the chance that the first throw other than "
        f"{base} is one whose number is {rule}.",
        f"the die is fair and has {base} sides",
    )
    length = len(block)
    seventh = sympy.Rational(1, 7)
    scale = sympy.Integer(base) ** length
    proof.equal(
        "The library's sum of the block is", tree.block_chance(int(block, base), scale), seventh
    )
    proof.fact("The library writes 1/7 so.", Real("1/7").expansion(base=base) == f"0.({block})")
    proof.series((base - 1) / scale, 1 / scale, seventh)
    proof.fact(
        f"The library's scheme plays that rule in its period of {length} throws, and so always.",
        _wins_only_on(length, Scheme(Fraction(1, 7), base), base),
    )
    return proof.verdict()


def _wins_only_on(last: int, scheme: Scheme, base: int) -> bool:
    """Tell whether every face below `base` wins on the last throw, and loses on an earlier one."""
    for throw in range(1, last + 1):
        wins = throw == last
        for face in range(1, base):
            if scheme.play([base] * (throw - 1) + [face]) is not wins:
                return False
    return True


def seventh_from_d6(block: str = "05") -> Verdict:
    """1/7 in base 6."""
    return _seventh(6, block, "even")


def seventh_from_coin(block: str = "001") -> Verdict:
    """1/7 in base 2."""
    return _seventh(2, block, "a multiple of 3")
