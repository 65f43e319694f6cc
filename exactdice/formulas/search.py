"""`formula`: fit guesses to more and more values, until one passes its trial."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.inputs import Number, is_number, whole
from exactdice.arith.text import brief
from exactdice.errors import DiceError, UndecidedError
from exactdice.formulas.guessing.quotients import formulas_for
from exactdice.formulas.guessing.recurrences import Terms
from exactdice.formulas.guessing.relations import Point, Table
from exactdice.formulas.guessing.sequences import (
    Guess,
    cases_and_sums,
    closed_forms,
    recurrences_in,
    solutions,
)
from exactdice.formulas.guessing.several import groups_of_shapes
from exactdice.formulas.parameters import Parameters, parameter_names, point_text
from exactdice.formulas.result import Claim, Formula
from exactdice.formulas.samples import Samples
from exactdice.formulas.trial import Trial
from exactdice.proofs.verdict import Step, Verdict

_TERMS = (8, 12, 16, 24, 32, 48, 64, 96)  # that a sequence is fitted to
_POINTS = (64, 150, 300)  # and any other function
_QUOTED_LENGTH = 100  # of a false guess, in a message
_SHORTEST_RUN = 4  # of tried values, that is written by its ends
_MOST_SECONDS = 10**6
_LEEWAY = 2  # the exceptions at the start of each of several parameters


def formula(
    function: Callable[..., object],
    start: Number = 1,
    where: Callable[..., object] | None = None,
    seconds: float = limits.FORMULA_SECONDS,
) -> Formula:
    """Return a formula that gives the values of a function. It is checked, and not proved.

    Args:
        function: It returns an int or a Fraction. A parameter named p or q is a chance, and any
            other a whole number. One with a default is left alone.
        start: The least value of the whole parameters.
        where: A function of the same parameters, which tells the points that count.
        seconds: About how long to search, and to check at larger and larger sizes.

    Raises:
        DiceError: If the function raises, or returns anything but a rational number.
        UndecidedError: If no formula is found.

    Examples:
        >>> from exactdice import until
        >>> formula(lambda n: until.collect(n).duration.mean)
        <checked: n*harmonic(n) for n >= 1>
    """
    if not (where is None or callable(where)):
        raise DiceError(f"where must be a function of the parameters, got {brief(where)}")
    if not is_number(seconds) or not 0 < seconds <= _MOST_SECONDS:
        raise DiceError(f"seconds must be over 0 and up to {_MOST_SECONDS:,}, got {brief(seconds)}")
    parameters = Parameters(parameter_names(function), whole(start, "start", None), where)
    return checked_formula(Samples(function, parameters, float(seconds)), "The function")


def checked_formula(
    samples: Samples, subject: str, suspects: Collection[int] = (), notes: Sequence[Step] = ()
) -> Formula:
    """Return the first guess that passes its trial.

    The trial includes the sizes of the suspects, if it gets that far. The notes end the verdict.
    """
    counts: Sequence[int] = _POINTS
    if samples.parameters.is_sequence:
        counts = _TERMS
    values: dict[Point, mpq] = {}
    refuted = None
    for count in counts:
        known = len(values)
        values = samples.first(count)
        if len(values) == known:
            break
        for guess in _guesses(samples, values):
            trial = Trial(guess, samples, _leeway(samples, values))
            if not trial.try_known_values():
                continue
            if trial.try_next_sizes() and trial.try_doubling_sizes(suspects):
                return _formula(trial, samples.parameters, subject, notes)
            refuted = trial
        if samples.clock.left() <= 0:
            break
    raise UndecidedError(_why_none(samples, len(values), counts[-1], refuted))


def _leeway(samples: Samples, values: Mapping[Point, mpq]) -> int:
    if not samples.parameters.is_sequence:
        return _LEEWAY
    [n] = list(values)[len(values) // 3]
    return int(n) - samples.parameters.start


def _guesses(samples: Samples, values: Mapping[Point, mpq]) -> Iterator[Guess]:
    parameters = samples.parameters
    leeway = _leeway(samples, values)
    if parameters.is_sequence:
        terms = {int(n): value for (n,), value in values.items()}
        yield from _guesses_for_sequence(samples, terms, leeway)
        return
    in_time = samples.clock.in_time
    later = {}
    for point, value in values.items():
        if all(point[axis] >= parameters.start + leeway for axis in parameters.whole_axes):
            later[point] = value
    for kept in (later, values):
        if not kept:
            continue
        table = Table(parameters.symbols, kept)
        for shapes in in_time(partial(groups_of_shapes, table, parameters.wholes)):
            yield from map(Guess, in_time(partial(formulas_for, table, shapes)))


def _guesses_for_sequence(samples: Samples, terms: Terms, leeway: int) -> Iterator[Guess]:
    """Yield closed forms; what a recurrence leads to, and then that itself; cases and sums."""
    [n] = samples.parameters.symbols
    in_time = samples.clock.in_time
    yield from in_time(partial(closed_forms, n, terms))
    for recurrence in in_time(partial(recurrences_in, terms)):
        as_equation = Guess(recurrence.equation(n), recurrence)
        trial = Trial(as_equation, samples, leeway)
        if trial.try_known_values() and trial.try_next_sizes():  # or its solutions are no use
            yield from in_time(partial(solutions, n, recurrence, len(terms)))
            yield as_equation
    yield from in_time(partial(cases_and_sums, n, terms))


def _formula(trial: Trial, parameters: Parameters, subject: str, notes: Sequence[Step]) -> Formula:
    least = {}
    for axis in parameters.whole_axes:
        least[parameters.names[axis]] = int(min(point[axis] for point in trial.matches))
    claim = Claim(trial.guess, parameters.names, least)
    verb = "is"
    if claim.is_recurrence():
        verb = "obeys"
    assumptions = []
    if parameters.where is not None:
        assumptions.append("the condition `where` holds")
    if len(parameters.wholes) < len(parameters.names):
        assumptions.append("the formula is defined at these chances")
    guessed = "It was guessed from the first values, and is not proved."
    steps = [
        Step(guessed, holds=True, is_general=False),
        Step(_where_it_holds(parameters, sorted(trial.matches)), holds=True, is_general=False),
        Step(f"It was tried no further, since {trial.why_no_further}.", True, is_general=False),
    ]
    statement = f"{subject} {verb} {claim.text()}."
    verdict = Verdict(
        statement, "; ".join(assumptions), (*steps, *notes), _formula=claim.latex(subject)
    )
    return Formula(claim, verdict, trial.matches, parameters.where)


def _where_it_holds(parameters: Parameters, points: list[Point]) -> str:
    if parameters.is_sequence:
        return f"It gives the exact value for {parameters.names[0]} = {_runs(points)}."
    ranges = []
    for name, values in zip(parameters.names, zip(*points, strict=True), strict=True):
        ranges.append(f"{name} from {brief(min(values))} to {brief(max(values))}")
    return f"It gives the exact value at {len(points):,} points, with {' and '.join(ranges)}."


def _runs(points: list[Point]) -> str:
    """Return rising numbers as in "1 to 12, 25, 50", or "2, 4, ..., 24, 50"."""
    numbers = [int(n) for (n,) in points]
    parts = []
    while numbers:
        count = _evenly_spaced(numbers)
        if count < _SHORTEST_RUN:
            count = 1
            parts.append(str(numbers[0]))
        elif numbers[1] == numbers[0] + 1:
            parts.append(f"{numbers[0]} to {numbers[count - 1]}")
        else:
            parts.append(f"{numbers[0]}, {numbers[1]}, ..., {numbers[count - 1]}")
        numbers = numbers[count:]
    return ", ".join(parts)


def _evenly_spaced(numbers: list[int]) -> int:
    """Return how many of the first numbers are the same distance apart."""
    for count in range(2, len(numbers)):
        if numbers[count] - numbers[count - 1] != numbers[1] - numbers[0]:
            return count
    return len(numbers)


def _why_none(samples: Samples, count: int, most: int, refuted: Trial | None) -> str:
    names = samples.parameters.names
    reasons = [f"no formula was found from the first values ({count} of them)"]
    if refuted is not None and refuted.failure is not None:
        guess = Claim(refuted.guess, names, {}).text()
        if len(guess) > _QUOTED_LENGTH:
            guess = "a guess"
        reasons.append(f"{guess} fits at first, but not {point_text(names, refuted.failure)}")
    if count < most:
        reasons.append(samples.obstacle or "the time ran out, so more seconds may help")
    if len(names) > 1 and samples.parameters.where is None:
        reasons.append("if the function has cases, such as k <= n, pick one with where")
    return "; ".join(reasons)
