"""Rolls until some face comes up k times in a row: success runs, for all faces at once.

Put w = p z for a face of chance p, and let A(z) be the sum of w**k (1 - w) / (1 - w**k) over the
faces. Then, as in the cluster method of Goulden and Jackson,

    the sum of sf(n) * z**n = 1 / (1 - z + A(z)).

So the mean is 1 / A(1), and each face ends the game in proportion to its term of A(1). The other
answers come from a Markov chain in which the faces of one weight are lumped.
"""

from collections.abc import Mapping
from functools import partial
from typing import TypeAlias

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import alike, public
from exactdice.arith.inputs import whole
from exactdice.arith.sums import sum_of_products
from exactdice.arith.types import Exact, Expression
from exactdice.die import Die, DieLike, Face, is_symbolic, total_weight, weight_counts
from exactdice.games import Call, Formulas, Game, ReadyGame, ReadyLaw, StateKind, Stop, checked_rule
from exactdice.storing import stored_as
from exactdice.until.shared import STATES, ending_faces, title
from exactdice.waiting import Law, law_of

Streak: TypeAlias = tuple[Face, int]  # the last face, and how often in a row it has come up

_SAME = -1  # the lumped roll that repeats the last face


@stored_as("until.run")
def run(length: int, die: DieLike = 6) -> Game:
    """Roll until some face comes up so many times in a row. The outcome is that face.

    Args:
        length: How many times, from 1 on.
        die: The die.

    Raises:
        DiceError: If the length is no such number.
        LimitError: If the run is so long that its mean cannot be written.

    Examples:
        >>> run(3).duration.mean
        Fraction(43, 1)
    """
    length = whole(length, "the length of the run", 1)
    die = Die(die)
    counts = weight_counts(die)
    total = total_weight(die)
    if is_symbolic(die):
        STATES.check(length * len(counts), "the run")
    else:
        limits.FRACTION.check(limits.digits_in_power(int(total), length * len(counts)), "the run")
    call = Call(run, (length, die))
    law = ReadyLaw(
        call,
        make=partial(_lumped_law, length, counts),
        mean=partial(_mean, length, counts, total),
        variance=partial(_variance, length, counts, total),
    )
    law.is_symbolic = is_symbolic(die)

    def share_for(weight: Exact) -> Exact:
        term, _ = _term(length, weight, total)
        return public(term)

    formulas = Formulas(law, partial(ending_faces, die, share_for), len(counts) == 1, die)
    rule = checked_rule(partial(step, length), (None, 0), die)
    return ReadyGame(call, title("run", length, die=die), rule, formulas, StateKind.STREAK)


def step(length: int, streak: Streak, face: Face) -> Streak | Stop:
    """Count how often in a row the last face has come up."""
    last_face, count = streak
    if face == last_face:
        count += 1
    else:
        count = 1
    if count == length:
        return Stop(face)
    return face, count


def _term(k: int, weight: Exact, total: Exact) -> tuple[Exact, Exact]:
    """Return one face's term of A(1), and its logarithmic derivative there."""
    numerator, denominator = alike(weight, total)
    p = numerator / denominator
    if p == 1:  # the limits of the formulas below
        return p / k, p * (k + 1) / 2
    power = p**k
    return power * (1 - p) / (1 - power), k / (1 - power) - p / (1 - p)


def _terms(
    length: int, counts: Mapping[Exact, int], total: Exact
) -> list[tuple[int, Exact, Exact]]:
    """Return, for each weight, the number of its faces and their `_term`."""
    return [(count, *_term(length, weight, total)) for weight, count in counts.items()]


def _mean(length: int, counts: Mapping[Exact, int], total: Exact) -> mpq | Expression:
    terms = _terms(length, counts, total)
    return 1 / sum_of_products((count, term) for count, term, _ in terms)


def _variance(length: int, counts: Mapping[Exact, int], total: Exact) -> mpq | Expression:
    """E[T (T - 1)] / 2 is the derivative of the series at 1, which is (1 - A'(1)) / A(1)**2."""
    mean = _mean(length, counts, total)
    derivative = sum_of_products(_terms(length, counts, total))
    return mean * mean * (1 - 2 * derivative) + mean


def _lumped_law(length: int, counts: Mapping[Exact, int]) -> Law:
    """Return the law of the game whose streak has the class of the last face, by its weight."""
    STATES.check(length * len(counts), "the run")
    classes = list(counts.items())

    def lumped_die(streak: Streak) -> dict[int, Exact]:
        last_class, _ = streak
        weights: dict[int, Exact] = {}
        if last_class is not None:
            weights[_SAME], _ = classes[last_class]
        for own_class, (weight, count) in enumerate(classes):
            if own_class == last_class:
                count -= 1
            weights[own_class] = weight * count
        return weights

    def lumped_step(streak: Streak, roll: int) -> Streak | Stop:
        last_class, count = streak
        if roll == _SAME:
            count += 1
        else:
            last_class = roll
            count = 1
        if count == length:
            return Stop()
        return last_class, count

    return law_of(Game(lumped_step, (None, 0), lumped_die, max_states=STATES.most + 1).duration)
