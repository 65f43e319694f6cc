"""Rejection, for every die. A round has N = b + m equal cases, of which b decide and m do not.

Round k + 1 is played with chance (m/N)**k. So an outcome with a of the b cases has the chance

    (a/N) (1 + m/N + (m/N)**2 + ...) = a/b,

and the mean number of rounds is N/b. The symbol m is positive, so m = 0 is a step of its own.
"""

import sympy

from exactdice.arith.types import Expression
from exactdice.proofs.algebra.proof import Proof
from exactdice.proofs.catalogue import cross_checks
from exactdice.proofs.verdict import Verdict
from exactdice.schemes import rejection
from exactdice.waiting import RoundsLaw

a, k = sympy.symbols("a k", integer=True, nonnegative=True)
b, r, m = sympy.symbols("b r m", integer=True, positive=True)
N = sympy.Symbol("N")

_CASES = "N = b + m with whole numbers b >= 1 and m >= 0"


def _show_chance(proof: Proof, share: Expression, deciding: Expression, chance: Expression) -> None:
    """Add the steps by which an outcome with a share of the deciding cases has this chance."""
    cases = deciding + m
    proof.series(share / cases, m / cases, chance.subs(N, cases))
    proof.equal(
        "With m = 0, only the first term is left:", share / deciding, chance.subs(N, deciding)
    )
    proof.equal(
        "The library's formula agrees:", rejection.rejection_chance(share, deciding, N), chance
    )


def rejection_unit(chance: Expression = 1 / r) -> Verdict:
    """Rejection gives 1/r."""
    statement = (
        f"If 1 of N cases wins, r - 1 lose and the rest start again, a win has chance {chance}."
    )
    proof = Proof(statement, "N = r + m with whole numbers r >= 1 and m >= 0")
    _show_chance(proof, sympy.S.One, r, chance)
    return proof.verdict()


def rejection_fraction(chance: Expression = a / b) -> Verdict:
    """Rejection gives a/b."""
    statement = (
        f"If a of N cases win, b - a lose and the rest start again, a win has chance {chance}."
    )
    proof = Proof(statement, f"0 <= a < b; {_CASES}")
    _show_chance(proof, a, b, chance)
    proof.fact(
        "Besides, the library's schemes play this rule, with its cost.", cross_checks.rejection()
    )
    return proof.verdict()


def rejection_ends(chance: Expression = sympy.S.One) -> Verdict:
    """Rejection ends."""
    proof = Proof(f"Rejection ends with probability {chance}.", _CASES)
    proof.equal(
        "The library's chance of going on for ever is",
        RoundsLaw(b, b + m).never(),
        1 - chance,
    )
    _show_chance(proof, b, b, chance)
    return proof.verdict()


def rejection_rounds(mean: Expression = N / b) -> Verdict:
    """The mean cost of rejection."""
    proof = Proof(f"Rejection takes {mean} rounds on average.", _CASES)
    miss = m / (b + m)
    proof.induction(
        k, miss**k, 1, miss**k * (1 - b / (b + m)), "the chance (m/N)^k of more than k rounds"
    )
    proof.series(1, miss, mean.subs(N, b + m))
    proof.cite("The mean of a wait is the sum of its tail")
    proof.equal("With m = 0, the number of rounds is", mean.subs(N, b), 1)
    law = RoundsLaw(b, b + m)
    proof.equal("The library's solver agrees:", law.mean(), mean.subs(N, b + m))
    return proof.verdict()


def rejection_exact_fit(rounds: Expression | int = 1) -> Verdict:
    """The case b = N."""
    proof = Proof(f"If b = N, rejection gives a/b in exactly {rounds} round.", "0 <= a < b = N")
    law = RoundsLaw(b, b)
    proof.equal(
        "By the library's formula, a win has the chance", rejection.rejection_chance(a, b, b), a / b
    )
    proof.equal("The library's solver gives the mean", law.mean(), rounds)
    proof.equal("and the variance", law.variance(), 0)
    return proof.verdict()
