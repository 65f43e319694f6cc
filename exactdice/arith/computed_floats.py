"""Chances that were computed in floats, such as 1/3 or 1 - 0.8. One rule serves dice and matrices.

A float is long if it prints too many figures to have been typed. Alone it is refused, since nothing
tells what it stands for. The chances of a die, or of a row, have a check: they add up to 1.

1. If the long floats are next to short fractions that bring the sum to exactly 1, they are those.
2. Else, if the sum is 1 within rounding, they count as they print. The caller rescales and warns.
3. Else they are refused, unless they are text in a file, which counts as written, with a warning.

A positive float is never taken for 0, however small, since a rare move may decide the long run.
"""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from fractions import Fraction
from typing import NamedTuple, TypeAlias

import gmpy2
from gmpy2 import mpq

from exactdice.arith.inputs import long_float, rounded_float_error
from exactdice.arith.types import Expression
from exactdice.errors import DiceError

_LONG_DENOMINATOR = 10**12  # a decimal in a file with a longer one was a float
_FIGURES_OF_A_DOUBLE = 17


class Width(NamedTuple):
    """What rounding does to chances in one kind of float.

    About 0.6 * tolerance * q**2 of all floats are next to a fraction with a denominator up to q.
    That is no risk where several floats must agree on a sum. But if x is next to a fraction then
    so is 1 - x, so a pair is beyond doubt only with a smaller denominator.
    """

    tolerance: mpq  # how far "next to" reaches; below 1 / (2 * denominator**2)
    denominator: int  # the largest of a short fraction
    pair_denominator: int
    slack: mpq  # how far a sum of computed chances may miss 1


# The tolerance of a double covers the 15 figures that Excel and R save. Its slack covers singles
# that were widened, as tolist() does.
_DOUBLE = Width(mpq(1, 10**15), 10**6, 10**4, mpq(1, 10**6))
_SINGLE = Width(mpq(1, 2**23), 1000, 100, mpq(1, 10**5))
_HALF = Width(mpq(1, 2**10), 20, 3, mpq(1, 100))


class LongFloat(NamedTuple):
    """A float that is probably rounded."""

    printed: mpq
    width: Width
    is_text: bool = False  # in a file


Chance: TypeAlias = mpq | Expression | LongFloat


class Reading(Enum):
    """How the long floats among some chances are read."""

    EXACT = auto()  # as short fractions or as text, or there are none
    DOUBTFUL_FRACTIONS = auto()  # as fractions that may be next to them by accident
    AS_PRINTED = auto()  # they add up to 1 within rounding
    AS_WRITTEN = auto()  # they are text, and do not
    REFUSED = auto()


def from_float(value: object) -> LongFloat | None:
    """Return a float of any library as a LongFloat, if it is long."""
    found = long_float(value)
    if found is None:
        return None
    printed, bits = found
    if bits >= 53:
        return LongFloat(printed, _DOUBLE)
    if bits >= 24:
        return LongFloat(printed, _SINGLE)
    return LongFloat(printed, _HALF)


def from_file(number: mpq | Fraction) -> mpq | LongFloat:
    """Return a number that was saved as text, as a LongFloat if it is a long decimal.

    A Fraction was written as one, so it is exact, whatever its denominator.
    """
    if isinstance(number, Fraction) or number.denominator <= _LONG_DENOMINATOR:
        return mpq(number)
    odd, twos = gmpy2.remove(number.denominator, 2)
    other_factors, fives = gmpy2.remove(odd, 5)
    if other_factors != 1:
        return number
    last_place = mpq(1, 10 ** max(twos, fives))
    if _may_be_a_double(number, last_place):
        return LongFloat(number, _DOUBLE, is_text=True)
    # It has more figures than a float, so only its own last one may be rounded or cut.
    return LongFloat(number, _DOUBLE._replace(tolerance=last_place * mpq(99, 100)), is_text=True)


def _may_be_a_double(number: mpq, last_place: mpq) -> bool:
    """Tell whether a decimal has few enough figures, or is a double printed at length."""
    if number > 1 or number < last_place * 10**_FIGURES_OF_A_DOUBLE:
        return True
    return bool(abs(mpq(float(number)) - number) < last_place)


def read_chances(chances: Sequence[Chance]) -> tuple[list[mpq | Expression], Reading]:
    """Apply the rule. Where it refuses, the long floats come back as they print.

    >>> read_chances([mpq(4, 5), from_float(1 - 0.8)])[0] == [mpq(4, 5), mpq(1, 5)]
    True
    """
    floats = []
    others = []
    printed: list[mpq | Expression] = []
    for chance in chances:
        if isinstance(chance, LongFloat):
            floats.append(chance)
            printed.append(chance.printed)
        else:
            others.append(chance)
            printed.append(chance)
    if not floats:
        return printed, Reading.EXACT
    rationals = [chance for chance in others if isinstance(chance, mpq)]
    if len(rationals) < len(others):
        return printed, Reading.REFUSED

    rest = 1 - sum(rationals, mpq(0))
    fractions = _short_fractions(floats, rest)
    if fractions is not None:
        return _replaced(chances, fractions), _trust_in(fractions, floats[0].width)

    miss = abs(sum(long.printed for long in floats) - rest)
    is_text = floats[0].is_text
    if is_text and miss == 0:
        return printed, Reading.EXACT
    if miss <= _slack(floats, len(chances)):
        return printed, Reading.AS_PRINTED
    if is_text:
        return printed, Reading.AS_WRITTEN
    return printed, Reading.REFUSED


def _short_fractions(floats: list[LongFloat], total: mpq) -> list[mpq] | None:
    """Return the short fractions next to the floats, if those add up to the total."""
    if len(floats) == 1 and total > 0:  # the other chances tell which fraction it must be
        printed, width, _ = floats[0]
        if abs(printed - total) <= width.tolerance and total.denominator * width.tolerance < 1:
            return [total]
    fractions = []
    for long in floats:
        fraction = _short_fraction(long.printed, long.width)
        if fraction is None:
            return None
        fractions.append(fraction)
    if sum(fractions) != total:
        return None
    return fractions


def _short_fraction(x: mpq, width: Width) -> mpq | None:
    """Return the short fraction next to x, if there is one.

    By Legendre's theorem, p/q within 1 / (2 q**2) of x is a convergent of its continued fraction.
    """
    if -width.tolerance <= x < 0:  # such as 1 - 0.9 - 0.1, which can only be meant as 0
        return mpq(0)
    numerator = int(x.numerator)
    denominator = int(x.denominator)
    earlier = 1
    last = 0  # the denominators of the convergents
    while denominator:
        quotient, remainder = divmod(numerator, denominator)
        following = quotient * last + earlier
        if following > width.denominator:
            break
        earlier = last
        last = following
        numerator = denominator
        denominator = remainder
    fraction = mpq(round(x * last), last)
    if fraction > 0 and abs(x - fraction) <= width.tolerance:
        return fraction
    return None


def _replaced(chances: Sequence[Chance], fractions: list[mpq]) -> list[mpq | Expression]:
    remaining = iter(fractions)
    exact: list[mpq | Expression] = []
    for chance in chances:
        if isinstance(chance, LongFloat):
            exact.append(next(remaining))
        else:
            exact.append(chance)
    return exact


def _trust_in(fractions: list[mpq], width: Width) -> Reading:
    is_pair = len(set(fractions)) == 2
    if is_pair and min(fraction.denominator for fraction in fractions) > width.pair_denominator:
        return Reading.DOUBTFUL_FRACTIONS
    return Reading.EXACT


def _slack(floats: list[LongFloat], count: int) -> mpq:
    """Return how far rounding may move a sum of so many chances. 1/3 + 0.666667 is too far."""
    if len(floats) == 1:
        return count * floats[0].width.tolerance
    return max(long.width.slack for long in floats)


def refusal(entries: Mapping[str, object]) -> DiceError:
    """Return the error for entries, by their names, that the rule refuses."""
    name = next(name for name, entry in entries.items() if long_float(entry) is not None)
    error = rounded_float_error(entries[name], name)
    return DiceError(f"{error}. Such floats are read only among chances that add up to 1")


def doubt(reading: Reading) -> str:
    """Return what a warning says of a reading that is not exact, after its subject."""
    if reading is Reading.DOUBTFUL_FRACTIONS:
        return "floats that are read as the fractions next to them, which may be so by accident"
    if reading is Reading.AS_WRITTEN:
        return "long decimals, which count as they are written, but may be rounded floats"
    return "rounded floats, which count as they print and are rescaled to add up to 1"
