"""Rolls until one face, or any, has come up k times.

For one face of chance p, the wait is a sum of k geometric ones: a negative binomial, with the mean
k / p and the variance k (1 - p) / p**2. For any face, it is the birthday problem of `repeats`.
"""

from functools import partial

from exactdice.arith.inputs import whole
from exactdice.arith.types import Exact, Rational
from exactdice.die import Die, DieLike, Face, as_key, is_fair, is_symbolic
from exactdice.games import (
    Call,
    Formulas,
    Game,
    ReadyGame,
    ReadyLaw,
    StateKind,
    Stop,
    checked_rule,
)
from exactdice.repeats import RepeatLaw, repeat_law, repeat_rule
from exactdice.storing import stored_as
from exactdice.until.shared import STATES, check_face, ending_faces, title
from exactdice.waiting import Law, law_of


@stored_as("until.count")
def count(times: int, die: DieLike = 6, face: Face = None) -> Game:
    """Roll until a face has come up so many times in all. The outcome is that face.

    Args:
        times: How often, from 1 on.
        die: The die.
        face: The face to count; by default, any.

    Raises:
        DiceError: If `times` is no such number, or the die cannot show the face.

    Examples:
        >>> count(3, face=6).duration.mean
        Fraction(18, 1)
    """
    times = whole(times, "times", 1)
    die = Die(die)
    call = Call(count, (times, die, face))
    if face is None:
        name = title("count", times, die=die)
        rule = repeat_rule(die, times)
        return ReadyGame(call, name, rule, _any_face_formulas(times, die), StateKind.TALLY)
    name = title("count", times, die=die, face=face)
    face = as_key(face)
    check_face(face, die)
    rule = checked_rule(partial(count_face, times, face), 0, die)
    return ReadyGame(call, name, rule, _one_face_formulas(call, times, die, face))


def count_face(times: int, wanted: Face, count: int, face: Face) -> int | Stop:
    """Count one face."""
    if face == wanted:
        count += 1
    if count == times:
        return Stop(wanted)
    return count


def _any_face_formulas(times: int, die: Die) -> Formulas | None:
    if is_symbolic(die):
        return None
    law = repeat_law(die, times)

    def share_for(weight: Exact) -> Exact:
        assert isinstance(law, RepeatLaw)  # only a loaded die asks
        return law.chance_for(int(weight))

    return Formulas(law, partial(ending_faces, die, share_for), is_fair(die), die)


def _one_face_formulas(call: Call, times: int, die: Die, face: Face) -> Formulas:
    chance = die[face]
    law = ReadyLaw(
        call,
        make=partial(_law_on_a_coin, times, chance),
        mean=lambda: times / chance,
        variance=lambda: times * (1 - chance) / chance**2,
    )
    law.is_symbolic = is_symbolic(die)
    return Formulas(law, lambda: Die([face]), is_symmetric=True)


def _law_on_a_coin(times: int, chance: Rational) -> Law:
    """Return the law for one face, on the coin that tells whether it came up."""
    STATES.check(times, "the count")
    coin = {True: chance, False: 1 - chance}
    return law_of(Game(partial(count_face, times, True), 0, coin).duration)
