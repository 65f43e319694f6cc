"""The birthday problem on n sides. T(i) is the chance that the first i rolls all differ.

    T(i) = n! / ((n - i)! n**i)          Q(n) = T(1) + ... + T(n), Ramanujan's Q-function

The added rolls are those after the first, and there are i of them with chance T(i) i/n. Their mean
is Q(n), and their variance is 2n - Q - Q**2. Each of these sums telescopes: a certificate, as from
Gosper's algorithm, writes term i as G(i) - G(i + 1).
"""

import math
from collections.abc import Callable
from fractions import Fraction

import sympy

from exactdice.arith.types import Exact, Expression
from exactdice.proofs.algebra.expressions import as_expression
from exactdice.proofs.algebra.proof import Proof
from exactdice.proofs.catalogue import cross_checks
from exactdice.proofs.verdict import Verdict
from exactdice.repeats import FirstRepeat, birthday, fewest_sides

n = sympy.Symbol("n", integer=True, positive=True)
i, j = sympy.symbols("i j", integer=True, nonnegative=True)
Q = sympy.Symbol("Q")

_FAIR = "the die is fair, with n >= 1 sides; T(i) is the chance that i rolls all differ"
_FALLING = sympy.factorial(n) / (sympy.factorial(n - i) * n**i)
_COMPARED = range(1, 9)


def repeat_tail(tail: Expression = _FALLING) -> Verdict:
    """The tail is the falling product."""
    proof = Proof(f"The first i rolls all differ with chance {tail}.", f"{_FAIR}; 0 <= i <= n")
    proof.equal("For no rolls, the formula gives", tail.subs(i, 0), 1)
    longer = (tail * birthday.fresh_chance(n, i)).subs(n, i + j + 1)
    proof.equal(
        "One more fresh roll, with n = i + j + 1:", longer, tail.subs(i, i + 1).subs(n, i + j + 1)
    )
    proof.fact("So by induction it holds for every i up to n.", bool(proof.verdict()))
    proof.equal("After n rolls, a fresh one has the chance", birthday.fresh_chance(n, n), 0)
    proof.fact(
        "Besides, so do the library's chances and quantiles on large dice.",
        cross_checks.repeat_chances(),
    )
    differences = []
    for sides in _COMPARED:
        for rolls in range(sides + 1):
            differences.append(FirstRepeat(sides).sf(rolls) - tail.subs({n: sides, i: rolls}))
    _show_agreement(proof, differences)
    return proof.verdict()


def _show_agreement(proof: Proof, differences: list[Expression]) -> None:
    """Hold the fast code to the formula. It takes no symbols, and the proof does not need it."""
    agrees = all(difference == 0 for difference in differences)
    proof.fact(f"Besides, the library's fast code agrees for n up to {_COMPARED[-1]}.", agrees)


def _telescopes(proof: Proof, summand: Exact, certificate: Expression, total: Exact) -> None:
    """Show that summand * T(i), added for i from 1 to n, is the total, by Gosper's certificate."""
    following = certificate.subs(i, i + 1) * birthday.fresh_chance(n, i)
    proof.equal(
        f"Add up ({summand}) T(i) for i from 1 to n. "
        f"With G(i) = ({certificate}) T(i), term i is G(i) - G(i + 1). Over T(i), that says",
        summand,
        certificate - following,
    )
    proof.equal(
        "So the sum telescopes to G(1) - G(n + 1), and G(n + 1) is", following.subs(i, n), 0
    )
    proof.equal(
        "What is left is G(1), which is",
        certificate.subs(i, 1) * birthday.fresh_chance(n, 0),
        total,
    )


def repeat_sum(total: Expression | int = 1) -> Verdict:
    """The chances add up."""
    proof = Proof(
        f"The chances T(i) i/n of i added rolls, for i from 1 to n, add up to {total}.", _FAIR
    )
    _telescopes(proof, birthday.repeat_chance(n, i), sympy.S.One, total)
    proof.fact(
        "Besides, the library's k-fold and loaded repeats agree with a count.",
        cross_checks.counts(),
    )
    return proof.verdict()


def repeat_mean(excess: Expression | int = 0) -> Verdict:
    """The mean of added rolls is Q(n)."""
    proof = Proof(f"The mean of added rolls is {Q + excess}, where Q = T(1) + ... + T(n).", _FAIR)
    _telescopes(proof, i * birthday.repeat_chance(n, i) - 1, i - 1, excess)
    means = {sides: as_expression(FirstRepeat(sides).mean) for sides in _COMPARED}
    _show_agreement(proof, [mean - 1 - _ramanujan_q(sides) for sides, mean in means.items()])
    proof.fact(
        "So do its exact and certified moments on large dice.", cross_checks.repeat_moments()
    )
    return proof.verdict()


def _ramanujan_q(sides: int) -> Expression:
    return sympy.Add(*(Fraction(math.perm(sides, m), sides**m) for m in range(1, sides + 1)))


def repeat_variance(variance: Expression = 2 * n - Q - Q**2) -> Verdict:
    """The variance of the rolls."""
    proof = Proof(f"The variance of the rolls is {variance}, where Q = T(1) + ... + T(n).", _FAIR)
    chance = birthday.repeat_chance(n, i)
    _telescopes(proof, i**2 * chance + 1 - 2 * n * chance, (i - 1) ** 2, 0)
    proof.equal(
        "So the mean square of added rolls is 2n - Q, and the variance is",
        2 * n - Q - Q**2,
        variance,
    )
    proof.equal("The library's formula agrees:", birthday.variance_from(n, Q), variance)
    differences = []
    for sides in _COMPARED:
        claimed = variance.subs({n: sides, Q: _ramanujan_q(sides)})
        differences.append(as_expression(FirstRepeat(sides).variance) - claimed)
    _show_agreement(proof, differences)
    return proof.verdict()


def _least_die(
    statement: str, sides: int, measure: Callable[[FirstRepeat], Exact | float], bound: Fraction
) -> Verdict:
    """Return the verdict that this is the least die whose measure exceeds the bound."""
    proof = Proof(f"The least die {statement} has {sides} sides.", "the die is fair")
    proof.above(f"With {sides} sides it is so:", measure(FirstRepeat(sides)), bound)
    most = max(measure(FirstRepeat(fewer)) for fewer in range(1, sides))
    proof.above(
        "With any fewer it is not; the largest value falls short:", bound, most, or_equal=True
    )
    found = fewest_sides(lambda repeat: measure(repeat) > bound)
    proof.equal("The library's search agrees:", found, sides)
    return proof.verdict()


def least_die_by_mean(sides: int = 12) -> Verdict:
    """The puzzle's first answer."""
    return _least_die(
        "whose mean of added rolls exceeds 4", sides, lambda wait: wait.mean - 1, Fraction(4)
    )


def least_die_by_chance(sides: int = 10) -> Verdict:
    """The puzzle's second answer."""
    statement = "on which 4 or more added rolls are likelier than not"
    return _least_die(statement, sides, lambda wait: wait.sf(4), Fraction(1, 2))
