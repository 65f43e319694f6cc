"""Each way to add, scale, keep or explode dice, against listing the rolls."""

import itertools
import math
import operator
import random
from collections import Counter
from fractions import Fraction as F

import pytest

from exactdice import DiceError, Die
from exactdice.die import read_roll

# Ranges need no table, whole faces go by polynomials, and far or fractional ones pair by pair.
DICE = [
    Die(3),
    Die(range(7, -3, -4)),
    Die(range(-6, -1, 2)),
    Die(range(5, 6)),
    Die({-4: 1, 2: 3, 8: 2}),
    Die({0: 2, 10**9: 1, 1: 1}),
    Die({F(1, 2): 2, -1: 1, 3: 1}),
]


def listed(combine, dice):
    chances = Counter()
    for faces in itertools.product(*dice):
        chances[combine(faces)] += math.prod(map(operator.getitem, dice, faces))
    return dict(chances)


@pytest.mark.parametrize("die", DICE, ids=repr)
def test_arithmetic(die):
    for other in DICE:
        assert dict(die + other) == listed(sum, [die, other])
        assert dict(die - other) == listed(lambda faces: faces[0] - faces[1], [die, other])
        assert dict(die * other) == listed(math.prod, [die, other])
    for number in (-2, 0, 1, F(2, 3)):
        assert dict(die * number) == listed(math.prod, [die, Die([number])])
        assert dict(die + number) == listed(sum, [die, Die([number])])


@pytest.mark.parametrize("die", DICE, ids=repr)
def test_moments_and_quantiles(die):
    mean = sum(face * chance for face, chance in die.items())
    assert die.mean == mean
    assert die.variance == sum((face - mean) ** 2 * chance for face, chance in die.items())
    for x in (F(k, 2) for k in range(-15, 19)):
        assert die.cdf(x) == sum(chance for face, chance in die.items() if face <= x)
    for p in (F(k, 12) for k in range(13)):
        assert die.quantile(p) == min(face for face in die if die.cdf(face) >= p)


@pytest.mark.parametrize("die", DICE, ids=repr)
def test_pools(die):
    for keep in range(5):
        lowest = listed(lambda faces, keep=keep: sum(sorted(faces)[:keep]), [die] * 4)
        highest = listed(lambda faces, keep=keep: sum(sorted(faces)[4 - keep :]), [die] * 4)
        assert dict(die.lowest(keep, of=4)) == lowest
        assert dict(die.highest(keep, of=4)) == highest


@pytest.mark.parametrize("die", [die for die in DICE if 10**9 not in die], ids=repr)
@pytest.mark.parametrize("counts", [Die({0: 1, 2: 2, 5: 1}), Die(4), Die([3])], ids=repr)
def test_a_random_count(die, counts):
    chances = Counter()
    for count, share in counts.items():
        for total, chance in listed(sum, [die] * count).items():
            chances[total] += share * chance
    assert dict(die.total(counts)) == dict(chances)


@pytest.mark.parametrize("faces", ["1,2,3", "-2,4,4,6", "0.5,1.5", "0,5"])
def test_explosions(faces):
    die = Die(f"d{{{faces}}}")
    top = max(die)
    # A die that explodes more often than this takes the total past those that are compared.
    depth = 12
    exploded = Counter()
    for times, face in itertools.product(range(depth), set(die) - {top}):
        exploded[times * top + face] += die[top] ** times * die[face]
    expected = listed(lambda x: 3 * (x[0] + x[1]) - x[2], [exploded, exploded, Die(2)])
    total = read_roll(f"3*2d{{{faces}}}!-d2").total
    for x in {*range(30), *(x for x in expected if x < 30)}:
        assert total.pmf(x) == expected.get(x, 0)


def test_a_source_that_never_picks_a_face_is_refused():
    class Thirds(random.Random):
        def getrandbits(self, count):
            return 2**count // 3

    die = Die({"a": "1/3", "b": "1/pi", "c": "2/3 - 1/pi"})
    with pytest.raises(DiceError, match="not random"):
        die.sample(Thirds())
