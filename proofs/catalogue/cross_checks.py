"""Hold the answers that users get to the formulas of the claims, at sizes that take the fast paths.

Each public function works its side out on plain fractions, by the most direct road, and tells
whether the library agrees. The claims add these as steps, though no proof needs them.
"""

import itertools
import math
import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction

from exactdice import until
from exactdice.die import Die
from exactdice.proofs.catalogue.agreement import drops, has_moments, has_tail, is_near, quantile
from exactdice.repeats import FirstRepeat, added
from exactdice.schemes import Scheme
from exactdice.snake import Snake

# Repeats


def repeat_chances() -> bool:
    """The first repeat has the falling product."""
    for sides in (1, 2, 6):
        if not has_tail(FirstRepeat(sides), _falling_products(sides)):
            return False
    places = [0, 1, 2, 16, 17, 23, 100, 365, 366]
    if not has_tail(FirstRepeat(365), _falling_products(365), places):
        return False
    return has_tail(added(FirstRepeat(12)), _falling_products(12)[1:])


def repeat_moments() -> bool:
    """Batches are joined from 33 sides on, and a certified mean takes its series past 40,000."""
    for sides in (1, 2, 33, 64, 97, 360):
        if not has_moments(FirstRepeat(sides), _falling_products(sides)):
            return False
    for wait in (FirstRepeat(60_060), FirstRepeat(5000)):
        mean = wait.mean
        if not isinstance(mean, Fraction) or not is_near(wait.certified.mean, mean, bits=80):
            return False
    return has_moments(added(FirstRepeat(12)), _falling_products(12)[1:])


def _falling_products(sides: int) -> list[Fraction]:
    """Return the chances that 0, 1, ..., sides + 1 rolls all differ."""
    tails = [Fraction(1)]
    for seen in range(sides + 1):
        tails.append(tails[-1] * Fraction(sides - seen, sides))
    return tails


def counts() -> bool:
    """Repeats on any die are those that a tally of the faces gives."""
    examples = [((1, 2, 2), 3), ((1, 1, 1, 1), 3), ((3, 1), 4), ((1, 2, 3), 2), ((1, 2), 1)]
    for weights, times in examples:
        tails, winners = _follow_tallies(weights, times)
        die = dict(enumerate(weights))
        wait = FirstRepeat(die, times=times)
        if not has_tail(wait, tails) or not has_moments(wait, tails):
            return False
        if until.count(times, die).outcomes != winners:
            return False
    sides = 150
    wait = FirstRepeat(sides, times=3)
    tails = [_chance_of_no_triple(sides, rolls) for rolls in range(2 * sides + 2)]
    return has_tail(wait, tails, [2, 3, 50, 70, 140, 300, 301]) and has_moments(wait, tails)


def _follow_tallies(
    weights: Sequence[int], times: int
) -> tuple[list[Fraction], dict[int, Fraction]]:
    """Return the tail of the wait until a face has come so many times, and each face's chance."""
    masses = {(0,) * len(weights): Fraction(1)}  # by how often each face has come
    tails = [Fraction(1)]
    winners: dict[int, Fraction] = defaultdict(Fraction)
    while masses:
        after: dict[tuple[int, ...], Fraction] = defaultdict(Fraction)
        for tally, mass in masses.items():
            for face, weight in enumerate(weights):
                share = mass * weight / sum(weights)
                raised = list(tally)
                raised[face] += 1
                if raised[face] == times:
                    winners[face] += share
                else:
                    after[tuple(raised)] += share
        masses = after
        tails.append(sum(masses.values(), Fraction(0)))
    return tails, dict(winners)


def _chance_of_no_triple(sides: int, rolls: int) -> Fraction:
    """The rolls have no triple if they are j pairs and rolls - 2j single faces."""
    ways = 0
    for j in range(rolls // 2 + 1):
        pairings = math.comb(rolls, 2 * j) * math.prod(range(1, 2 * j, 2))
        ways += pairings * math.perm(sides, rolls - j)
    return Fraction(ways, sides**rolls)


# The snake


def snake() -> bool:
    """Far terms come from the recurrence kernel, and those of a large die from arrays."""
    wait = Snake()
    constant, rate = wait.tail()
    far = wait.certified.sf(10**9) / rate**10**9
    loaded = {1: 1, 3: 2, 4: 5}
    loaded_wait = Snake(loaded, start=Die([1, 5]), magician=2)
    large = _fair_walkers_apart(25, 130)
    return (
        has_tail(wait, _fair_walkers_apart(6, 260), [0, 1, 7, 44, 45, 128, 259])
        and has_tail(loaded_wait, _walkers_apart(loaded, [(2, 1), (2, 5)], 70))
        and Snake(25).median == quantile(large, Fraction(1, 2))
        and is_near(Snake(25).certified.sf(129), large[129])
        and far.decimal(20) == constant.decimal(20)
        and Snake.walk("25134", 1) == Snake.walk([2, 5, 1, 3], 1) == [1, 3, 4]
        and Snake(loaded).estimate(27) == 1 - Fraction(2, 3) ** 8
    )


def _fair_walkers_apart(sides: int, count: int) -> list[Fraction]:
    faces = range(1, sides + 1)
    return _walkers_apart(dict.fromkeys(faces, 1), [(1, face) for face in faces], count)


def _walkers_apart(
    weights: Mapping[int, int], starts: Sequence[tuple[int, int]], count: int
) -> list[Fraction]:
    """Return sf(0), sf(1), ... for two walkers, of whom the one who trails moves."""
    # By the place of the rear walker, and then by the gap.
    masses: dict[int, dict[int, Fraction]] = defaultdict(lambda: defaultdict(Fraction))
    for first, second in starts:
        masses[min(first, second)][abs(first - second)] += Fraction(1, len(starts))
    total = sum(weights.values())
    tails = [Fraction(1)]
    for rear in range(1, count):
        met = masses[rear].pop(0, Fraction(0))
        tails.append(tails[-1] - met)
        for gap, mass in masses[rear].items():
            for face, weight in weights.items():
                masses[rear + min(gap, face)][abs(gap - face)] += mass * Fraction(weight, total)
    return tails


# Schemes


def rejection() -> bool:
    """Rejection deals the lowest cases of a round out in order."""
    examples = [((2, 5), 6, 2), ((1, 1, 3), 2, 3), ((1, 3), 4, 1), ((1, 1, 1), 2, 2)]
    if not all(_is_rejection(weights, sides, throws) for weights, sides, throws in examples):
        return False
    sure = Scheme(1, method="rejection")
    return sure.play([]) is True and sure.trials.mean == 0


def _is_rejection(weights: Sequence[int], sides: int, throws: int) -> bool:
    """Tell whether the scheme for these weights has rounds of so many throws, dealt in order."""
    scheme = Scheme(dict(enumerate(weights)), sides, method="rejection")
    cases = sides**throws
    dealt: list[int | None] = []
    for outcome, weight in enumerate(weights):
        dealt += [outcome] * weight
    miss = 1 - Fraction(len(dealt), cases)
    dealt += [None] * (cases - len(dealt))
    return (
        _all_plays(scheme, sides, throws) == dealt
        and _is_played(scheme, sides, _chances(weights))
        and has_tail(scheme.trials, [miss**n for n in range(9)])
        and has_moments(scheme.duration, [miss ** (n // throws) for n in range(1000)])
        and _is_sampled(scheme)
    )


def trees() -> bool:
    """The digit method has the tail that the digits of its chances leave."""
    examples = [
        ((1, 6), 6),
        ((5, 3), 2),
        ((1, 1, 1, 1, 1, 1, 1), 6),
        ((5, 2, 2, 3), 2),
        ((1, 11), 2),
        ((3, 1, 30_003), 3),
    ]
    if not all(_is_tree(weights, sides) for weights, sides in examples):
        return False
    return _is_sampled(Scheme({"a": 1, "b": 2}, 40_000), 500)


def _is_tree(weights: Sequence[int], sides: int) -> bool:
    """Tell whether the scheme for these weights is Knuth and Yao's, also under a condition."""
    chances = _chances(weights)
    scheme = Scheme(chances, sides)
    first_two = Scheme(chances, sides).given(lambda outcome: outcome < 2)
    if not _is_played(scheme, sides, chances):
        return False
    if not _is_sampled(scheme) or not _is_sampled(first_two):
        return False
    for conditioned, kept in ((scheme, len(weights)), (first_two, 2), (scheme.given(0), 1)):
        tails = _tree_tails([chances[outcome] for outcome in range(kept)], sides)
        wait = conditioned.duration
        if not has_tail(wait, tails[:12]) or not has_moments(wait, tails):
            return False
        if conditioned.trials.mean != wait.mean:
            return False
        if sum(weights) < 100:  # the generating function has the degree of the digits' period
            at_half = Fraction(1) - sum(tail / 2 ** (n + 1) for n, tail in enumerate(tails))
            if not is_near(wait.pgf().subs("z", Fraction(1, 2)), at_half):
                return False
    return True


def digits() -> bool:
    """An irrational chance is played by its digits, here from Machin's formula and e's series."""
    pi = 16 * _arctan_of_inverse(5) - 4 * _arctan_of_inverse(239)
    e = sum((Fraction(1, math.factorial(k)) for k in range(200)), Fraction(0))
    for text, chance in (("1/pi", 1 / pi), ("1/e", 1 / e)):
        scheme = Scheme(text)
        if not _plays_digits(scheme, chance) or not _has_irrational_waits(scheme, text, chance):
            return False
        if not is_near(scheme.outcomes[True], chance) or scheme.duration.mean != Fraction(6, 5):
            return False
        if not _is_sampled(scheme):
            return False
    return True


def _arctan_of_inverse(x: int) -> Fraction:
    terms = (Fraction((-1) ** k, (2 * k + 1) * x ** (2 * k + 1)) for k in range(200))
    return sum(terms, Fraction(0))


def _plays_digits(scheme: Scheme, chance: Fraction) -> bool:
    """Tell whether as many faces of a d6 win on a throw as that digit of the chance says."""
    for throw in (1, 2, 3, 5, 17, 65, 300):
        digit = math.floor(chance * 6**throw) % 6
        played = [scheme.play([6] * (throw - 1) + [face]) for face in range(1, 7)]
        if played != [True] * digit + [False] * (5 - digit) + [None]:
            return False
    return True


def _has_irrational_waits(bet: Scheme, text: str, chance: Fraction) -> bool:
    """Check the waits of a bet on the chance, and of three outcomes that are made from it."""
    three = Scheme({1: f"{text}/2", 2: "1/3", 3: f"2/3 - {text}/2"})
    parts = [chance / 2, Fraction(1, 3), Fraction(2, 3) - chance / 2]
    examples = [
        (bet.given(True), [chance]),
        (bet.given(False), [1 - chance]),
        (three, parts),
        (three.given(2), parts[1:2]),
        (three.given(lambda outcome: outcome > 1), parts[1:]),
    ]
    for scheme, kept in examples:
        wait = scheme.duration
        tails = _tree_tails(kept, 6)
        if not has_moments(wait, tails):
            return False
        for n, drop in enumerate(drops(tails[:5])):
            if not is_near(wait.sf(n), tails[n]) or not is_near(wait.pmf(n), drop):
                return False
    return True


def _chances(weights: Sequence[int]) -> dict[Hashable, Fraction]:
    return {outcome: Fraction(weight, sum(weights)) for outcome, weight in enumerate(weights)}


def _tree_tails(chances: Sequence[Fraction], base: int) -> list[Fraction]:
    """Return the tail of the tree of Knuth and Yao: what n digits leave of the chances."""
    total = sum(chances)
    tails = []
    for n in range(150):
        left = sum((chance * base**n % 1 for chance in chances), Fraction(0))
        tails.append(left / base**n / total)
    return tails


def _all_plays(scheme: Scheme, sides: int, throws: int) -> list[Hashable]:
    """Return the outcome of every sequence of so many throws; None where it is not yet decided."""
    return [scheme.play(faces) for faces in itertools.product(range(1, sides + 1), repeat=throws)]


def _is_played(scheme: Scheme, sides: int, chances: Mapping[Hashable, Fraction]) -> bool:
    """Tell whether all short plays give the outcomes and the durations that are stated."""
    depth = 4
    if sides == 2:
        depth = 7
    tallies = [Counter(_all_plays(scheme, sides, n)) for n in range(depth + 1)]
    tails = [Fraction(tally[None], sides**n) for n, tally in enumerate(tallies)]
    if scheme.outcomes != chances or not has_tail(scheme.duration, tails):
        return False
    for outcome, chance in chances.items():
        for n, tally in enumerate(tallies):
            if scheme.given(outcome).duration.cdf(n) * chance != Fraction(tally[outcome], sides**n):
                return False
    return True


def _is_sampled(scheme: Scheme, count: int = 4000) -> bool:
    """Tell whether a seeded sample is within five standard errors."""
    tally = Counter(scheme.sample(random.Random(1), count))
    for outcome, chance in scheme.outcomes.items():
        variance = count * chance * (1 - chance)
        if (tally[outcome] - count * chance) ** 2 > 25 * variance:
            return False
    return True
