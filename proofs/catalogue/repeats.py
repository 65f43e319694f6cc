"""The first repeat on n sides. T(i) is the chance that the first i rolls all differ."""

from collections.abc import Callable
from fractions import Fraction

import sympy

from exactdice.arith.convert import to_sympy
from exactdice.arith.types import Exact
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


def repeat_tail(tail: Exact = _FALLING) -> Verdict:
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
    _compare(
        proof, lambda s: [FirstRepeat(s).sf(m) - tail.subs({n: s, i: m}) for m in range(s + 1)]
    )
    return proof.verdict()


def _compare(proof: Proof, differences: Callable[[int], list[Exact]]) -> None:
    """Hold the fast code to the formula. It takes no symbols, and the proof does not need it."""
    agrees = all(x == 0 for sides in _COMPARED for x in differences(sides))
    proof.fact(f"Besides, the library's fast code agrees for n up to {_COMPARED[-1]}.", agrees)


def _telescopes(proof: Proof, summand: Exact, certificate: Exact, total: Exact) -> None:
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


def repeat_sum(total: Exact = 1) -> Verdict:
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


def repeat_mean(excess: Exact = 0) -> Verdict:
    """The mean of added rolls is Q(n)."""
    proof = Proof(f"The mean of added rolls is {Q + excess}, where Q = T(1) + ... + T(n).", _FAIR)
    _telescopes(proof, i * birthday.repeat_chance(n, i) - 1, i - 1, excess)
    _compare(proof, lambda sides: [FirstRepeat(sides).mean - 1 - _q(sides)])
    proof.fact(
        "So do its exact and certified moments on large dice.", cross_checks.repeat_moments()
    )
    return proof.verdict()


def _q(sides: int) -> Exact:
    return sum(sympy.ff(sides, m) / sympy.Integer(sides) ** m for m in range(1, sides + 1))


def repeat_variance(variance: Exact = 2 * n - Q - Q**2) -> Verdict:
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
    _compare(proof, lambda s: [to_sympy(FirstRepeat(s).variance) - variance.subs({n: s, Q: _q(s)})])
    return proof.verdict()


def _least(
    statement: str, sides: int, measure: Callable[[FirstRepeat], Exact], bound: Exact
) -> Verdict:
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
    return _least("whose mean of added rolls exceeds 4", sides, lambda wait: wait.mean - 1, 4)


def least_die_by_chance(sides: int = 10) -> Verdict:
    """The puzzle's second answer."""
    statement = "on which 4 or more added rolls are likelier than not"
    return _least(statement, sides, lambda wait: wait.sf(4), Fraction(1, 2))
