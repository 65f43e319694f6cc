"""The dice snake as an absorbing Markov chain.

M is the library's matrix, v the start, and E the identity. e0 picks the state "met", from which
nothing goes on. So sf(n) is the sum of the entries of M**n v, and with the fundamental matrix
F = (E - M)**-1, the place T at which the walkers meet has

    cdf(n) = e0 (E - M**n) F v     E[T] = sum of F v     E[T (T + 1)/2] = sum of F**2 v.

All of it is worked out again in sympy's exact matrices, apart from the library's solvers.
"""

from typing import NamedTuple

import sympy

from exactdice.arith.types import Expression
from exactdice.proofs.algebra.expressions import as_expression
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


class _SnakeChain(NamedTuple):
    """M and v."""

    matrix: sympy.Matrix
    start: sympy.Matrix

    @property
    def fundamental(self) -> sympy.Matrix:
        return (sympy.eye(_SIZE) - self.matrix).inv()

    def tails(self, count: int) -> list[Expression]:
        """Return sf(0), sf(1), ...: the mass of M^n v, since no column but the first loses any."""
        vector = self.start
        tails = []
        for _ in range(count):
            tails.append(sympy.Add(*vector))
            vector = self.matrix * vector
        return tails


def _checked_chain(proof: Proof) -> _SnakeChain:
    """Return the chain, and add the step that it is one."""
    matrix = sympy.Matrix(Snake().matrix())
    column_sums = list(sympy.ones(1, _SIZE) * matrix)
    proof.fact(
        "M has no negative entry. Its first column is 0 and each other adds up to 1, so sf(n) is "
        "the sum of the entries of M^n v.",
        bool(min(matrix) >= 0) and column_sums == [0] + [1] * (_SIZE - 1),
    )
    start = sympy.Matrix([sympy.Rational(1, 6)] * 6 + [0] * (_SIZE - 6))
    return _SnakeChain(matrix, start)


def snake_invertible(determinant: Expression = sympy.S.One * 49 / 216) -> Verdict:
    """E - M is invertible."""
    proof = Proof(f"E - M is invertible: its determinant is {determinant}.", "a fair d6")
    found = (sympy.eye(_SIZE) - _checked_chain(proof).matrix).det()
    proof.equal("Exact elimination gives", found, determinant)
    proof.above("That is not 0:", found, 0)
    return proof.verdict()


def snake_powers(top: Expression = 1 - Power) -> Verdict:
    """The sum of the powers of M."""
    proof = Proof(f"E + M + ... + M^(n-1) = ({top})(E - M)^-1 for all n, with 1 for E.", _D6)
    chain = _checked_chain(proof)
    inverse = chain.fundamental
    unit = sympy.eye(_SIZE)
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
        "Besides, e0 picks the library's cdf(50) from it.", chance == as_expression(Snake().cdf(50))
    )
    return proof.verdict()


def _characteristic_polynomial() -> tuple[sympy.Poly, int]:
    """Return the polynomial of the library's recurrence, and the terms before it holds."""
    sequence = library.recurrence_of(Snake())
    scaled = [sympy.Rational(c, sequence.ratio**j) for j, c in enumerate(sequence.bottom)]
    return sympy.Poly(scaled, x), sequence.delay


def snake_recurrence(order: int = 15) -> Verdict:
    """The fast code's recurrence follows from M."""
    proof = Proof(
        f"For all n, sf(n) obeys the recurrence of order {order} that the library uses.", _D6
    )
    polynomial, delay = _characteristic_polynomial()
    proof.equal("The order is", polynomial.degree(), order)
    weights = polynomial.all_coeffs()[::-1]
    length = delay + polynomial.degree()
    tails = _checked_chain(proof).tails(length + _SIZE)
    residuals = []
    for m in range(delay, delay + _SIZE):
        residuals.append(sum(weight * tails[m + j] for j, weight in enumerate(weights)))
    proof.fact(
        f"What the recurrence leaves over is u M^n v for some row u. It is 0 for {_SIZE} values of "
        "n in a row, and so for all, by Cayley and Hamilton.",
        not any(residuals),
    )
    proof.cite("The theorem of Cayley and Hamilton")
    sequence = library.recurrence_of(Snake())
    proof.fact(
        f"The library starts it from the right {length} terms.",
        [as_expression(sequence.term(m)) for m in range(len(tails))] == tails,
    )
    proof.fact(
        "Besides, its far terms, quantiles and other dice agree with the walkers.",
        cross_checks.snake(),
    )
    return proof.verdict()


def snake_closed_form(limit: Expression | int = 1) -> Verdict:
    """The closed form satisfies the recurrence."""
    proof = Proof(f"cdf(n) is {limit} plus the library's sum over roots, for all n.", _D6)
    polynomial, delay = _characteristic_polynomial()
    rest = Snake().closed_form() - limit
    sums = [term.as_coeff_Mul()[1] for term in sympy.Add.make_args(rest)]
    proof.fact(
        "Each part is a sum of constants times r^n, over roots r of the recurrence's polynomial. "
        "So it satisfies the recurrence.",
        all(_is_sum_over_roots(part, polynomial) for part in sums),
    )
    tails = _checked_chain(proof).tails(delay + polynomial.degree())
    proof.fact(
        f"It agrees with M on the first {len(tails)} terms, which fix all the others.",
        [-rest.subs(n, m).doit() for m in range(len(tails))] == tails,
    )
    return proof.verdict()


def _is_sum_over_roots(part: Expression, polynomial: sympy.Poly) -> bool:
    """Tell whether this is a sum of constants times r**n, over roots r of the polynomial."""
    if not isinstance(part, SumOverRoots) or part.args[2] != n:
        return False
    divisor = sympy.Poly(list(part.args[0].args)[::-1], x)
    return bool(polynomial.rem(divisor).is_zero)


def snake_mean(mean: Expression | int = 11) -> Verdict:
    """The mean place."""
    proof = Proof(f"The walkers meet at place {mean} on average.", _D6)
    chain = _checked_chain(proof)
    proof.equal(
        "The sum of all sf(n) is that of (E - M)^-1 v:", sum(chain.fundamental * chain.start), mean
    )
    proof.equal("The library's solver agrees:", Snake().mean, mean)
    proof.cite("The mean of a wait is the sum of its tail")
    return proof.verdict()


def snake_variance(variance: Expression | int = 110) -> Verdict:
    """The variance of the place."""
    proof = Proof(f"The place at which the walkers meet has the variance {variance}.", _D6)
    chain = _checked_chain(proof)
    inverse = chain.fundamental
    mean = sum(inverse * chain.start)
    pairs = sum(inverse * inverse * chain.start)
    reason = f"(E - M)^-2 v adds up to E[T(T + 1)/2] = {pairs}, and the mean is {mean}. That gives"
    proof.equal(reason, 2 * pairs - mean - mean**2, variance)
    proof.equal("The library's solver agrees:", Snake().variance, variance)
    return proof.verdict()


def snake_spectral_radius(digits: str = "0.9083578427694448356915083604177") -> Verdict:
    """An enclosure of the spectral radius."""
    proof = Proof(f"The spectral radius of M is {digits}..., cut off at that digit.", "a fair d6")
    polynomial = sympy.Poly(_checked_chain(proof).matrix.charpoly(x).as_expr(), x)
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
    _, rate = Snake().tail()
    proof.fact("The library's rate has these digits.", rate.decimal(places) == digits)
    return proof.verdict()


def snake_rule_of_thumb(slack: Expression | int = 0) -> Verdict:
    """The rule of thumb is a lower bound."""
    miss = sympy.Rational(5, 6)
    thumb = 1 - miss ** (2 * n / 7)
    proof = Proof(
        f"The rule of thumb is a lower bound for all n >= 0: cdf(n) >= {thumb + slack}.", _D6
    )
    die, _, _ = library.dice_of(Snake())
    estimate = library.rule_of_thumb(sympy.Integer(6), as_expression(die.mean), n)
    proof.equal("It is the library's estimate:", estimate, thumb + slack)
    chain = _checked_chain(proof)
    rate = sympy.Rational(93, 100)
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


def snake_mean_any_die(mean: Expression = (s**2 + s + 2) / 4) -> Verdict:
    """The mean place for s sides."""
    proof = Proof(
        f"With s sides, the walkers meet at place {mean} on average.",
        "the die is fair; the magician starts at 1 and the spectator at any of 1 to s",
    )

    def ahead(gap: Expression) -> Expression:
        return s * (s + 1) / 4 + gap / 2

    def summed(term: Expression, low: Expression | int, high: Expression) -> Expression:
        total = sympy.summation(term, (k, low, x))
        proof.equal(
            f"A sum of {term} telescopes, by the steps",
            total - total.subs(x, x - 1),
            term.subs(k, x),
        )
        proof.equal("from the empty sum", total.subs(x, low - 1), 0)
        return total.subs(x, high)

    short = summed(k + ahead(g - k), 1, g - 1)
    long = summed(g + ahead(k - g), g + 1, s)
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
    agrees = all(as_expression(Snake(sides).mean) == mean.subs(s, sides) for sides in range(1, 13))
    proof.fact("Besides, the library's solver agrees for s up to 12.", agrees)
    return proof.verdict()
