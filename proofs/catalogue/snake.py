"""The dice snake. M is the library's matrix, v the start, and e0 picks the state "met"."""

from typing import NamedTuple

import sympy

from exactdice.arith.convert import to_sympy
from exactdice.arith.types import Exact
from exactdice.proofs.algebra.proof import Proof
from exactdice.proofs.catalogue import cross_checks
from exactdice.proofs.verdict import Verdict
from exactdice.snake import Snake
from exactdice.snake import snake as library
from exactdice.waiting.sum_over_roots import SumOverRoots

s, g = sympy.symbols("s g", integer=True, positive=True)
n, k, x = sympy.symbols("n k x")
M, Power = sympy.symbols("M M^n", commutative=False)

_D6 = "a fair d6; the magician starts at 1 and the spectator at any of 1 to 6"
_SIZE = 21


class _Chain(NamedTuple):
    matrix: Exact
    start: Exact

    @property
    def fundamental(self) -> Exact:
        return (sympy.eye(_SIZE) - self.matrix).inv()

    def tails(self, count: int) -> list[Exact]:
        """Return sf(0), sf(1), ...: the mass of M^n v, since no column but the first loses any."""
        vector, tails = self.start, []
        for _ in range(count):
            tails.append(sum(vector))
            vector = self.matrix * vector
        return tails


def _chain(proof: Proof) -> _Chain:
    matrix = Snake().matrix()
    sums = list(sympy.ones(1, _SIZE) * matrix)
    proof.fact(
        "M has no negative entry. Its first column is 0 and each other adds up to 1, so sf(n) is "
        "the sum of the entries of M^n v.",
        bool(min(matrix) >= 0) and sums == [0] + [1] * (_SIZE - 1),
    )
    return _Chain(matrix, sympy.Matrix([sympy.Rational(place < 6, 6) for place in range(_SIZE)]))


def snake_invertible(determinant: Exact = sympy.S.One * 49 / 216) -> Verdict:
    """E - M is invertible."""
    proof = Proof(f"E - M is invertible: its determinant is {determinant}.", "a fair d6")
    found = (sympy.eye(_SIZE) - _chain(proof).matrix).det()
    proof.equal("Exact elimination gives", found, determinant)
    proof.above("That is not 0:", found, 0)
    return proof.verdict()


def snake_powers(top: Exact = 1 - Power) -> Verdict:
    """The sum of the powers of M."""
    proof = Proof(f"E + M + ... + M^(n-1) = ({top})(E - M)^-1 for all n, with 1 for E.", _D6)
    chain = _chain(proof)
    inverse, unit = chain.fundamental, sympy.eye(_SIZE)
    proof.fact(
        "E - M has an inverse, so we may multiply both sides by E - M on the right.",
        (unit - chain.matrix) * inverse == unit,
    )
    proof.equal("For n = 0 the sum is empty, and the right side is", top.subs(Power, 1), 0)
    step = sympy.expand(top + Power * (1 - M) - top.subs(Power, Power * M))
    proof.equal(
        "From n to n + 1, the left gains M^n (E - M). So "
        "does the right, which ends the induction; the gap is",
        step,
        0,
    )
    chance = ((unit - chain.matrix**50) * inverse * chain.start)[0]
    proof.fact(
        "Besides, e0 picks the library's cdf(50) from it.", chance == to_sympy(Snake().cdf(50))
    )
    return proof.verdict()


def _characteristic() -> Exact:
    """Return the polynomial of the library's recurrence, and the terms before it holds."""
    sequence = library.recurrence_of(Snake())
    scaled = [sympy.Rational(c, sequence.ratio**j) for j, c in enumerate(sequence.bottom)]
    return sympy.Poly(scaled, x), sequence.delay


def snake_recurrence(order: int = 15) -> Verdict:
    """The fast code's recurrence follows from M."""
    proof = Proof(
        f"For all n, sf(n) obeys the recurrence of order {order} that the library uses.", _D6
    )
    polynomial, delay = _characteristic()
    proof.equal("The order is", polynomial.degree(), order)
    weights, length = polynomial.all_coeffs()[::-1], delay + polynomial.degree()
    tails = _chain(proof).tails(length + _SIZE)
    residuals = [sum(c * tails[delay + m + j] for j, c in enumerate(weights)) for m in range(_SIZE)]
    proof.fact(
        f"What the recurrence leaves over is u M^n v for some row u. It is 0 for {_SIZE} values of "
        "n in a row, and so for all, by Cayley and Hamilton.",
        not any(residuals),
    )
    proof.cite("The theorem of Cayley and Hamilton")
    sequence = library.recurrence_of(Snake())
    proof.fact(
        f"The library starts it from the right {length} terms.",
        [to_sympy(sequence.term(m)) for m in range(len(tails))] == tails,
    )
    proof.fact(
        "Besides, its far terms, quantiles and other dice agree with the walkers.",
        cross_checks.snake(),
    )
    return proof.verdict()


def snake_closed_form(limit: Exact = 1) -> Verdict:
    """The closed form satisfies the recurrence."""
    proof = Proof(f"cdf(n) is {limit} plus the library's sum over roots, for all n.", _D6)
    polynomial, delay = _characteristic()
    rest = Snake().closed_form() - limit
    sums = [term.as_coeff_Mul()[1] for term in sympy.Add.make_args(rest)]
    proof.fact(
        "Each part is a sum of constants times r^n, over roots r of the recurrence's polynomial. "
        "So it satisfies the recurrence.",
        all(
            isinstance(part, SumOverRoots)
            and part.args[2] == n
            and polynomial.rem(sympy.Poly(part.args[0][::-1], x)).is_zero
            for part in sums
        ),
    )
    tails = _chain(proof).tails(delay + polynomial.degree())
    proof.fact(
        f"It agrees with M on the first {len(tails)} terms, which fix all the others.",
        [-rest.subs(n, m).doit() for m in range(len(tails))] == tails,
    )
    return proof.verdict()


def snake_mean(mean: Exact = 11) -> Verdict:
    """The mean place."""
    proof = Proof(f"The walkers meet at place {mean} on average.", _D6)
    chain = _chain(proof)
    proof.equal(
        "The sum of all sf(n) is that of (E - M)^-1 v:", sum(chain.fundamental * chain.start), mean
    )
    proof.equal("The library's solver agrees:", Snake().mean, mean)
    proof.cite("The mean of a wait is the sum of its tail")
    return proof.verdict()


def snake_variance(variance: Exact = 110) -> Verdict:
    """The variance of the place."""
    proof = Proof(f"The place at which the walkers meet has the variance {variance}.", _D6)
    chain = _chain(proof)
    inverse = chain.fundamental
    mean, pairs = sum(inverse * chain.start), sum(inverse * inverse * chain.start)
    reason = f"(E - M)^-2 v adds up to E[T(T + 1)/2] = {pairs}, and the mean is {mean}. That gives"
    proof.equal(reason, 2 * pairs - mean - mean**2, variance)
    proof.equal("The library's solver agrees:", Snake().variance, variance)
    return proof.verdict()


def snake_spectral_radius(digits: str = "0.9083578427694448356915083604177") -> Verdict:
    """An enclosure of the spectral radius."""
    proof = Proof(f"The spectral radius of M is {digits}..., cut off at that digit.", "a fair d6")
    polynomial = sympy.Poly(_chain(proof).matrix.charpoly(x).as_expr(), x)
    places = len(digits.partition(".")[2])
    low = sympy.Rational(digits)
    high = low + sympy.Rational(1, 10**places)
    proof.equal(
        "By Perron and Frobenius it is the largest real eigenvalue. Sturm's count of those between "
        "the digits and the next number of that length is",
        polynomial.count_roots(low, high),
        1,
    )
    proof.equal("His count from that next number on is", polynomial.count_roots(high), 0)
    proof.cite("The theorem of Perron and Frobenius")
    proof.cite("Sturm's theorem")
    proof.fact("The library's rate has these digits.", Snake().tail()[1].decimal(places) == digits)
    return proof.verdict()


def snake_rule_of_thumb(slack: Exact = 0) -> Verdict:
    """The rule of thumb is a lower bound."""
    miss = sympy.Rational(5, 6)
    thumb = 1 - miss ** (2 * n / 7)
    proof = Proof(
        f"The rule of thumb is a lower bound for all n >= 0: cdf(n) >= {thumb + slack}.", _D6
    )
    own = library.rule_of_thumb(sympy.Integer(6), to_sympy(library.dice_of(Snake())[0].mean), n)
    proof.equal("It is the library's estimate:", own, thumb + slack)
    chain, rate = _chain(proof), sympy.Rational(93, 100)
    row = sympy.ones(1, _SIZE) * (sympy.eye(_SIZE) - chain.matrix / rate).inv()
    factor = sympy.ceiling((row * chain.start)[0])
    proof.fact(
        f"A row u >= 1 has u M <= {rate} u and u v <= {factor}. So sf(n) <= {factor} ({rate})^n.",
        bool(min(row) >= 1 and min(rate * row - row * chain.matrix) >= 0),
    )
    proof.above("Over seven places, that bound falls faster than the rule's:", miss**2, rate**7)
    count = next(m for m in range(1000) if (factor * rate**m) ** 7 <= miss ** (2 * m))
    proof.fact(
        f"It is below the rule's from n = {count} on. For each smaller n, sf(n)^7 <= (5/6)^(2n).",
        all(tail**7 <= miss ** (2 * m) for m, tail in enumerate(chain.tails(count))),
    )
    return proof.verdict()


def snake_mean_any_die(mean: Exact = (s**2 + s + 2) / 4) -> Verdict:
    """The mean place for s sides."""
    proof = Proof(
        f"With s sides, the walkers meet at place {mean} on average.",
        "the die is fair; the magician starts at 1 and the spectator at any of 1 to s",
    )

    def ahead(gap: Exact) -> Exact:
        return s * (s + 1) / 4 + gap / 2

    def summed(term: Exact, low: Exact, high: Exact) -> Exact:
        total = sympy.summation(term, (k, low, x))
        proof.equal(
            f"A sum of {term} telescopes, by the steps",
            total - total.subs(x, x - 1),
            term.subs(k, x),
        )
        proof.equal("from the empty sum", total.subs(x, low - 1), 0)
        return total.subs(x, high)

    short, long = summed(k + ahead(g - k), 1, g - 1), summed(g + ahead(k - g), g + 1, s)
    proof.equal(
        f"Let h(g) be the mean way from the rear walker to the meeting, at a gap 0 < g < s. A roll "
        f"k < g gives k + h(g - k), k = g gives g, and k > g gives g + h(k - g). h(g) = {ahead(g)} "
        "solves this:",
        (short + g + long) / s,
        ahead(g),
    )
    proof.above("Nothing else does, since every roll ends the walk with chance", 1 / s, 0)
    average = 1 + summed(ahead(k), 1, s - 1) / s
    proof.equal("The first gap is uniform on 0 to s - 1, so the mean place is", average, mean)
    agrees = all(to_sympy(Snake(sides).mean) == mean.subs(s, sides) for sides in range(1, 13))
    proof.fact("Besides, the library's solver agrees for s up to 12.", agrees)
    return proof.verdict()
