"""Hold the answers that users get to the formulas of the claims, at sizes that take the fast paths.

Each function works its side out on plain fractions, and tells whether the library agrees.
"""

import itertools
import math
import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any, cast

from exactdice import until
from exactdice.die import Die
from exactdice.reals import Real
from exactdice.repeats import FirstRepeat, added
from exactdice.schemes import Scheme
from exactdice.snake import Snake

_LEVELS = [Fraction(k, 20) for k in (1, 10, 19)]


def _is_near(real: Any, value: Any, bits: int = 100) -> bool:
    """Tell whether a Real's enclosure has the value in it, or within 2**-bits of it."""
    low, high = Real(real).enclose(bits + 20)
    return bool(low - Fraction(1, 2**bits) <= value <= high + Fraction(1, 2**bits))


def _has_tail(wait: Any, tails: Sequence[Fraction], places: Sequence[int] = ()) -> bool:
    """Tell whether a wait has these sf(0), sf(1), ..., by each of its public ways."""
    drops = [a - b for a, b in itertools.pairwise([Fraction(1), *tails])]
    quantiles = {p: n for p in _LEVELS for n in reversed(range(len(tails))) if tails[n] <= 1 - p}
    return (
        all(
            wait.sf(n) == 1 - wait.cdf(n) == tails[n]
            and wait.pmf(n) == drops[n]
            and _is_near(wait.certified.sf(n), tails[n])
            and _is_near(wait.certified.pmf(n), drops[n])
            for n in places or range(len(tails))
        )
        and list(itertools.islice(wait.pmfs(), min(40, len(drops)))) == drops[:40]
        and all(wait.quantile(p) == n for p, n in quantiles.items())
        and (tails[-1] > 0 or wait.quantile(1) == tails.index(0))
    )


def _has_moments(wait: Any, tails: Sequence[Any]) -> bool:
    """Tell whether the moments are the sums of a tail that has ended, or is below 2**-130."""
    mean, square = sum(tails), sum((2 * n + 1) * tail for n, tail in enumerate(tails))
    pairs = (wait.mean, mean), (wait.certified.mean, mean), (wait.variance, square - mean**2)
    return all(_is_near(*pair) for pair in (*pairs, (wait.certified.variance, square - mean**2)))


def _falling(sides: int) -> list[Fraction]:
    fresh = (Fraction(sides - seen, sides) for seen in range(sides + 1))
    return list(itertools.accumulate(fresh, Fraction.__mul__, initial=Fraction(1)))


def repeat_chances() -> bool:
    """The first repeat has the falling product."""
    return (
        all(_has_tail(FirstRepeat(sides), _falling(sides)) for sides in (1, 2, 6))
        and _has_tail(FirstRepeat(365), _falling(365), [0, 1, 2, 16, 17, 23, 100, 365, 366])
        and _has_tail(added(FirstRepeat(12)), _falling(12)[1:])
    )


def repeat_moments() -> bool:
    """Batches are joined from 33 sides on, and a certified mean takes its series past 40,000."""
    large = FirstRepeat(60_060)
    return (
        all(_has_moments(FirstRepeat(sides), _falling(sides)) for sides in (1, 2, 33, 64, 97, 360))
        and _has_moments(added(FirstRepeat(12)), _falling(12)[1:])
        and all(_is_near(x.certified.mean, x.mean, 80) for x in (large, FirstRepeat(5000)))
    )


def counts() -> bool:
    """Repeats on any die are those that a tally of the faces gives."""
    for weights, times in (
        ((1, 2, 2), 3),
        ((1, 1, 1, 1), 3),
        ((3, 1), 4),
        ((1, 2, 3), 2),
        ((1, 2), 1),
    ):
        masses, tails, won = {(0,) * len(weights): Fraction(1)}, [], Counter[int]()
        while masses:
            tails.append(sum(masses.values(), Fraction(0)))
            after: Any = Counter()
            for (tally, mass), (face, weight) in itertools.product(
                masses.items(), enumerate(weights)
            ):
                table, key = (
                    (won, face)
                    if tally[face] + 1 == times
                    else (after, (*tally[:face], tally[face] + 1, *tally[face + 1 :]))
                )
                cast(Any, table)[key] += mass * weight / sum(weights)
            masses = after
        die, tails = dict(enumerate(weights)), [*tails, Fraction(0)]
        wait = FirstRepeat(die, times=times)
        if not (
            _has_tail(wait, tails)
            and _has_moments(wait, tails)
            and until.count(times, die).outcomes == won
        ):
            return False
    # With many sides, m rolls have no triple if they have j pairs and m - 2j single faces.
    wait, sides = FirstRepeat(150, times=3), 150
    ways = (
        sum(
            math.comb(m, 2 * j) * math.prod(range(1, 2 * j, 2)) * math.perm(sides, m - j)
            for j in range(m // 2 + 1)
        )
        for m in range(2 * sides + 2)
    )
    tails = [Fraction(count, sides**m) for m, count in enumerate(ways)]
    return _has_tail(wait, tails, [2, 3, 50, 70, 140, 300, 301]) and _has_moments(wait, tails)


def _apart(
    weights: Mapping[int, int], starts: Sequence[tuple[int, int]], count: int
) -> list[Fraction]:
    """Return sf(0), sf(1), ... for two walkers, of whom the one who trails moves."""
    waiting: list[Any] = [Counter() for _ in range(count + 2 * max(weights) + 9)]  # [rear][gap]
    for first, second in starts:
        waiting[min(first, second)][abs(first - second)] += Fraction(1, len(starts))
    tails, total = [Fraction(1)], sum(weights.values())
    for rear in range(1, count):
        tails.append(tails[-1] - waiting[rear].pop(0, 0))
        for (gap, mass), (face, weight) in itertools.product(
            waiting[rear].items(), weights.items()
        ):
            waiting[rear + min(gap, face)][abs(gap - face)] += mass * Fraction(weight, total)
    return tails


def snake() -> bool:
    """Far terms come from the recurrence kernel, and those of a large die from arrays."""
    fair, loaded, wait = dict.fromkeys(range(1, 7), 1), {1: 1, 3: 2, 4: 5}, Snake()
    constant, rate = wait.tail()
    far = wait.certified.sf(10**9) / rate**10**9
    large = _apart(dict.fromkeys(range(1, 26), 1), [(1, k) for k in range(1, 26)], 130)
    return (
        _has_tail(wait, _apart(fair, [(1, k) for k in fair], 260), [0, 1, 7, 44, 45, 128, 259])
        and _has_tail(
            Snake(loaded, start=Die([1, 5]), magician=2), _apart(loaded, [(2, 1), (2, 5)], 70)
        )
        and Snake(25).median == next(n for n, tail in enumerate(large) if 2 * tail <= 1)
        and _is_near(Snake(25).certified.sf(129), large[129])
        and far.decimal(20) == constant.decimal(20)
        and Snake.walk("25134", 1) == Snake.walk([2, 5, 1, 3], 1) == [1, 3, 4]
        and Snake(loaded).estimate(27) == 1 - Fraction(2, 3) ** 8
    )


def _is_played(scheme: Scheme, sides: int, depth: int, chances: Mapping[Any, Any]) -> bool:
    """Tell whether all rolls up to a depth give the outcomes and the durations that are stated."""
    found = [
        Counter(map(scheme.play, itertools.product(range(1, sides + 1), repeat=n)))
        for n in range(depth + 1)
    ]
    return (
        scheme.outcomes == chances
        and _has_tail(
            scheme.duration, [Fraction(tally[None], sides**n) for n, tally in enumerate(found)]
        )
        and all(
            scheme.given(x).duration.cdf(n) * chance == Fraction(tally[x], sides**n)
            for x, chance in chances.items()
            for n, tally in enumerate(found)
        )
    )


def _is_sampled(scheme: Scheme, count: int = 4000) -> bool:
    """Tell whether a seeded sample is within five standard errors."""
    tally = Counter(scheme.sample(random.Random(1), count))
    return all(
        (tally[x] - count * p) ** 2 <= 25 * count * p * (1 - p) for x, p in scheme.outcomes.items()
    )


def rejection() -> bool:
    """Rejection deals the lowest cases of a round out in order."""
    for weights, sides, throws in (
        ((2, 5), 6, 2),
        ((1, 1, 3), 2, 3),
        ((1, 3), 4, 1),
        ((1, 1, 1), 2, 2),
    ):
        scheme, cases = Scheme(dict(enumerate(weights)), sides, method="rejection"), sides**throws
        dealt = [x for x, weight in enumerate(weights) for _ in range(weight)]
        rounds = itertools.product(range(1, sides + 1), repeat=throws)
        miss = 1 - Fraction(len(dealt), cases)
        chances = {x: Fraction(weight, len(dealt)) for x, weight in enumerate(weights)}
        if not (
            list(map(scheme.play, rounds)) == dealt + [None] * (cases - len(dealt))
            and _is_played(scheme, sides, 4 if sides > 2 else 7, chances)
            and _has_tail(scheme.trials, [miss**n for n in range(9)])
            and _has_moments(scheme.duration, [miss ** (n // throws) for n in range(1000)])
            and _is_sampled(scheme)
        ):
            return False
    return (
        Scheme(1, method="rejection").play([]) is True
        and Scheme(1, method="rejection").trials.mean == 0
    )


def _lacking(chances: Sequence[Any], base: int) -> list[Fraction]:
    """Return the tail of the tree of Knuth and Yao: what n digits leave of the chances."""
    return [
        sum((p * base**n % 1 for p in chances), Fraction(0)) / base**n / sum(chances)
        for n in range(150)
    ]


def trees() -> bool:
    """The digit method has the tail that the digits of its chances leave."""
    for weights, sides in (
        ((1, 6), 6),
        ((5, 3), 2),
        ((1, 1, 1, 1, 1, 1, 1), 6),
        ((5, 2, 2, 3), 2),
        ((1, 11), 2),
        ((3, 1, 30_003), 3),
    ):
        chances = {x: Fraction(weight, sum(weights)) for x, weight in enumerate(weights)}
        scheme, some = Scheme(chances, sides), Scheme(chances, sides).given(lambda x: x < 2)
        waits = (
            (scheme, list(chances.values())),
            (some, [chances[0], chances[1]]),
            (scheme.given(0), [chances[0]]),
        )
        if not (
            _is_played(scheme, sides, 4 if sides > 2 else 7, chances)
            and _is_sampled(scheme)
            and _is_sampled(some)
        ):
            return False
        for source, own in waits:
            tails = _lacking(own, sides)
            z = source.duration.pgf().subs("z", Fraction(1, 2)) if sum(weights) < 100 else None
            if not (
                _has_tail(source.duration, tails[:12])
                and _has_moments(source.duration, tails)
                and source.trials.mean == source.duration.mean
            ):
                return False
            if z is not None and not _is_near(
                z, 1 - sum(tail / 2 ** (n + 1) for n, tail in enumerate(tails))
            ):
                return False
    return _is_sampled(Scheme({"a": 1, "b": 2}, 40_000), 500)


def _arctan(inverse: int) -> Iterator[Fraction]:
    return (Fraction((-1) ** k, (2 * k + 1) * inverse ** (2 * k + 1)) for k in range(200))


def digits() -> bool:
    """An irrational chance is played by its digits, here from Machin's formula and e's series."""
    pi, e = (
        16 * sum(_arctan(5)) - 4 * sum(_arctan(239)),
        sum(Fraction(1, math.factorial(k)) for k in range(200)),
    )
    for text, chance in ("1/pi", 1 / pi), ("1/e", 1 / e):
        scheme = Scheme(text)
        for level in (1, 2, 3, 5, 17, 65, 300):
            digit = math.floor(chance * 6**level) % 6
            played = [scheme.play([6] * (level - 1) + [face]) for face in range(1, 7)]
            if played != [True] * digit + [False] * (5 - digit) + [None]:
                return False
        waits = [
            (scheme.given(x).duration, _lacking([p], 6))
            for x, p in ((True, chance), (False, 1 - chance))
        ]
        three = Scheme({1: f"{text}/2", 2: "1/3", 3: f"2/3 - {text}/2"})
        parts = [chance / 2, Fraction(1, 3), Fraction(2, 3) - chance / 2]
        waits += [
            (three.duration, _lacking(parts, 6)),
            (three.given(2).duration, _lacking(parts[1:2], 6)),
        ]
        waits += [(three.given(lambda x: x > 1).duration, _lacking(parts[1:], 6))]
        if not all(
            _has_moments(wait, tails)
            and all(
                _is_near(wait.sf(n), tails[n])
                and _is_near(wait.pmf(n), [Fraction(1), *tails][n] - tails[n])
                for n in range(5)
            )
            for wait, tails in waits
        ):
            return False
        if not (
            _is_near(scheme.outcomes[True], chance)
            and scheme.duration.mean == Fraction(6, 5)
            and _is_sampled(scheme)
        ):
            return False
    return True
