"""How many textbook formulas in one parameter are found, by us and by sympy's `guess`.

Run `python -m tests.benchmarks.formulas`. The tests use the same list.
"""

import math
import time
from fractions import Fraction
from typing import NamedTuple

import sympy
from sympy.concrete.guess import guess

from exactdice import FirstRepeat, Game, Snake, Stop, UndecidedError, formula, until

BIASED = {1: 2, -1: 1}
PEER_TERMS = 16
HELD_OUT = 4


class Problem(NamedTuple):
    """`first` is where the function starts, and `start` where the published formula does."""

    published: str
    function: object
    first: int = 1
    start: int = 1


def to_the_far_side(n):
    def step(place, face):
        place = (place + face) % n
        return Stop() if place == n // 2 else place

    return Game(step, die=[1, -1]).duration.mean


def cover_time(n):
    def step(state, face):
        place, visited = state
        place += face
        if not 0 <= place < visited:
            place, visited = max(place, 0), visited + 1
        return Stop() if visited == n else (place, visited)

    return Game(step, (0, 1), [1, -1]).duration.mean


def no_hat_to_its_owner(n):
    return sum(Fraction((-1) ** k, math.factorial(k)) for k in range(n + 1))


def matches_left(n):
    return sum(Fraction(k * math.comb(2 * n - k, n), 2 ** (2 * n - k)) for k in range(n + 1))


def best_of(n):
    value = Fraction(0)
    for _ in range(n):
        value = sum(max(value, face) for face in range(1, 7)) / Fraction(6)
    return value


PROBLEMS = [
    Problem("2*n**2*(n**2 - 1)/3", lambda n: until.ruin(n, 2 * n).duration.variance),
    Problem("2**(n - 1)/(2**n - 1)", lambda n: until.ruin(1, n, die=BIASED).outcomes[n], 2, 2),
    Problem("3*n*(2**n - 1)/(2**n + 1)", lambda n: until.ruin(n, 2 * n, die=BIASED).duration.mean),
    Problem(
        "4**(n + 1) - (2*n + 1)*2**(n + 1) - 2",
        lambda n: until.pattern("H" * n, die="H,T").duration.variance,
    ),
    Problem("fibonacci(n + 2)/2**n", lambda n: until.pattern("HH", die="H,T").duration.sf(n)),
    Problem("n*harmonic(n)", lambda n: until.collect(n).duration.mean),
    Problem("n**2*harmonic(n, 2) - n*harmonic(n)", lambda n: until.collect(n).duration.variance),
    Problem("factorial(n)/n**n", lambda n: until.collect(n).duration.pmf(n)),
    Problem("(1 + 1/n)**(n - 1)", lambda n: until.total(n, n).duration.mean),
    Problem("Sum(factorial(n)/factorial(n - j)/n**j, (j, 0, n))", lambda n: FirstRepeat(n).mean),
    Problem("(n**2 + n + 2)/4", lambda n: Snake(n).mean),
    Problem("floor(n**2/4)", to_the_far_side, 2, 2),
    Problem("n*(n - 1)/2", cover_time, 2, 2),
    Problem("subfactorial(n)/factorial(n)", no_hat_to_its_owner),
    Problem("(2*n + 1)*binomial(2*n, n)/4**n - 1", matches_left),
    Problem("6 - 47*(5/6)**(n - 5)/54", best_of, 1, 5),
]


def is_right(expression, problem):
    """Compare with the published formula, past the terms that the peer is given."""
    [symbol] = expression.free_symbols or [sympy.Symbol("n")]
    last = problem.start + PEER_TERMS + HELD_OUT
    published = sympy.sympify(problem.published)
    places = range(problem.start, last)
    return all(expression.subs(symbol, n).doit() == published.subs("n", n).doit() for n in places)


def ours(problem):
    try:
        return [formula(problem.function, problem.first).expr]
    except UndecidedError:
        return []


def peers(problem):
    """The peer gets the terms from where the formula holds, but no 0, which it refuses."""
    first = problem.start + (problem.function(problem.start) == 0)
    places = range(first, first + PEER_TERMS)
    k, n = sympy.symbols("k n")
    variables = [k, *sympy.symbols(f"i1:{PEER_TERMS}")]
    found = guess([sympy.S(problem.function(n)) for n in places], variables=variables, niter=3)
    return [expression.subs(k, n - first + 1) for expression in found]


def main():
    for name, guesser in (("exactdice", ours), ("sympy's guess", peers)):
        began = time.perf_counter()
        found = sum(any(is_right(one, p) for one in guesser(p)) for p in PROBLEMS)
        print(f"{name}: {found} of {len(PROBLEMS)}, in {time.perf_counter() - began:.0f} s")


if __name__ == "__main__":
    main()
