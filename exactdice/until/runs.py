"""Rolls until some face comes up several times in a row. Faces of one weight are lumped.

Put w = p*z for a face of chance p, and let A(z) be the sum of w**k (1 - w) / (1 - w**k) over the
faces. Then the sum of sf(n) * z**n is 1 / (1 - z + A(z)), and each face ends the game in proportion
to its term of A(1).
"""

from collections.abc import Mapping
from functools import partial

from exactdice import limits
from exactdice.arith.convert import alike, public
from exactdice.arith.inputs import whole
from exactdice.arith.sums import sum_of_products
from exactdice.arith.types import Exact
from exactdice.die import Die, DieLike, Face, is_symbolic, total_weight, weight_counts
from exactdice.games import Formulas, Game, State, Stop, ready
from exactdice.storing import stored_as
from exactdice.until.shared import STATES, KnownMoments, spread, title
from exactdice.waiting import Law, law_of

_SAME = -1


@stored_as("until.run")
def run(length: int, die: DieLike = 6) -> Game:
    """Roll until some face comes up `length` times in a row; the outcome is the face."""
    length, die = whole(length, "the length of the run", 1), Die(die)
    counts, total = weight_counts(die), total_weight(die)
    if is_symbolic(die):
        STATES.check(length * len(counts), "the run")
    else:
        limits.FRACTION.check(limits.digits_in_power(total, length * len(counts)), "the run")
    origin = run, length, die
    law = KnownMoments(
        origin, partial(_moment, length, counts, total), partial(_lumped, length, counts)
    )
    law.is_symbolic = is_symbolic(die)
    outcomes = partial(spread, die, lambda weight: public(_term(length, weight, total)[0]))
    formulas = Formulas(law, outcomes, len(counts) == 1, die)
    return ready(
        origin, title("run", length, die=die), partial(step, length), (None, 0), die, formulas
    )


def step(length: int, last: tuple[Face, int], face: Face) -> State:
    """Count how often in a row the last face has come up."""
    count = last[1] + 1 if face == last[0] else 1
    return Stop(face) if count == length else (face, count)


def _term(k: int, weight: Exact, total: Exact) -> tuple[Exact, Exact]:
    """Return one face's term of A(1), and its logarithmic derivative there."""
    top, bottom = alike(weight, total)
    p = top / bottom
    if p == 1:
        return p / k, p * (k + 1) / 2
    power = p**k
    return power * (1 - p) / (1 - power), k / (1 - power) - p / (1 - p)


def _moment(length: int, counts: Mapping[Exact, int], total: Exact, order: int) -> Exact:
    """Return the mean 1/A(1), or the variance, where E[T(T - 1)]/2 is (1 - A'(1)) / A(1)**2."""
    terms = [(count, *_term(length, weight, total)) for weight, count in counts.items()]
    mean = 1 / sum_of_products(term[:2] for term in terms)
    return mean if order == 1 else mean * mean * (1 - 2 * sum_of_products(terms)) + mean


def _lumped(length: int, counts: Mapping[Exact, int]) -> Law:
    """Return the law of the game on (the class of the last face, its run)."""
    STATES.check(length * len(counts), "the run")
    classes = list(counts.items())

    def die(state: State) -> dict[int, Exact]:
        table = {k: w * (count - (k == state[0])) for k, (w, count) in enumerate(classes)}
        return table if state[0] is None else {_SAME: classes[state[0]][0], **table}

    def lumped_step(state: State, roll: int) -> State:
        kind, count = (state[0], state[1] + 1) if roll == _SAME else (roll, 1)
        return Stop() if count == length else (kind, count)

    return law_of(Game(lumped_step, (None, 0), die, max_states=STATES.most + 1).duration)
