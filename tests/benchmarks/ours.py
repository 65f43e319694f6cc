"""Our side of each benchmark. A job does its set-up, and returns the work that is timed."""

import importlib
import itertools
import random

from exactdice import Die, FirstRepeat, Game, Real, Scheme, Snake, Stop, card_trick, until
from tests.benchmarks import chains

SAMPLES = 1_000_000
WEIGHTS = [1 + k * k % 97 for k in range(100)]


def snake(sides, n):
    return lambda: Snake(sides).cdf(n)


def repeat_mean(sides):
    return lambda: FirstRepeat(sides).mean


def _import(*modules):
    """Load what the library imports on first use, since imports are not timed."""
    for module in modules:
        importlib.import_module(module)


def digits(number, count):
    _import("mpmath")
    return lambda: Real(number).digits(count, base=6)


def stream(number, count):
    _import("mpmath")

    def work():
        values = bytes(itertools.islice(Real(number).stream(base=6), count))
        return values.translate(bytes.maketrans(bytes(range(6)), b"012345")).decode()

    return work


def first_digit(number):
    _import("mpmath")
    return lambda: next(Real(number).stream(base=6))


def import_arrays():
    """Load scipy, which large games do."""
    _import("scipy.sparse.linalg", "scipy.sparse.csgraph")


def median(name, *arguments):
    import_arrays()
    if name == "Snake":
        return lambda: Snake(*arguments).median
    return lambda: getattr(until, name)(*arguments).duration.median


def chain_mean(name, size):
    import_arrays()
    rule = getattr(chains, name)(size)
    return lambda: Game(*rule).duration.mean


def chain_solving(name, size):
    import_arrays()
    game = Game(*getattr(chains, name)(size))
    return lambda: game.duration.mean


def sampling():
    scheme, rng = Scheme(Die(dict(enumerate(WEIGHTS))), die=2), random.Random(1)
    return lambda: len({scheme.sample(rng) for _ in range(SAMPLES)})


def deck(court):
    _import("numpy")
    return lambda: card_trick(court=court)


def ladder_median():
    sides = [4, 6, 8, 10, 12, 20]

    def step(rung, face):
        return 0 if face < sides[rung] else Stop() if rung == 5 else rung + 1

    return lambda: Game(step, 0, sides.__getitem__).duration.median


def birthday_medians():
    return lambda: sum(FirstRepeat(365, times=k).median for k in range(2, 21))


def loaded_birthdays():
    return lambda: FirstRepeat({day: 10_000 + 7 * day for day in range(366)}).mean


def huge_sizes():
    def work():
        repeat = FirstRepeat(2**256).certified
        answers = [Snake().certified.sf(10**12), repeat.mean, repeat.cdf(2**128)]
        return str([repeat.median, *(x.scientific(50) for x in answers)])

    return work
