"""The report on any process: the answers about its duration, and the chances of its outcomes."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from exactdice.arith.types import Rational
from exactdice.cli import questions
from exactdice.cli.arguments import Options
from exactdice.cli.questions import NamedAnswer, Question, within_limit
from exactdice.cli.report import AnyWait, Report, Table, Value, name_of
from exactdice.die import Chances, Face, sides
from exactdice.errors import DiceError, LimitError, UndecidedError
from exactdice.games import EndlessGame, Process, Stop
from exactdice.reals import Real
from exactdice.simulation import Playing, Simulation
from exactdice.waiting import as_ratio, law_of

_LISTED = 100  # more outcomes than this are left out of a summary
_FORMULA = 150  # characters, up to which a note has the formula of an irrational answer

# The summary of an endless game
_CDF_ROLLS = 20
_EARLY_ROLLS = 5  # the outcomes are those that are likeliest within so many
_LIKELIEST = 10


def game_report(
    game: Process, play: Playing | None, options: Options, *, is_summary: bool
) -> Report:
    """Answer the shared questions. If there are none and `is_summary`, give the usual answers."""
    wait = game.duration
    asked = questions.asked(options)
    notes: list[str] = []
    if asked or options.table is not None:
        is_summary = False
    if is_summary:
        if isinstance(game, EndlessGame):
            asked = [Question("median"), Question("cdf", _CDF_ROLLS)]
        else:
            asked = questions.summary(wait)
        if law_of(wait).has_long_tail:
            asked = _within_reach(asked, wait, notes)

    plays = None
    if play is not None:
        plays = questions.simulation(wait, play, asked, options)
    elif options.simulate is not None:
        raise DiceError("--simulate needs a game with finitely many states, or a ready rule")

    outcomes = []
    if is_summary:
        outcomes = _outcome_answers(game, plays, options, notes)
    tables = questions.tables(wait, wait._unit, asked, options, plays, outcomes)
    notes += _formulas(tables[0])
    return Report(f"{game.name}: the number of {wait._unit}", tables, notes)


def _within_reach(asked: list[Question], wait: AnyWait, notes: list[str]) -> list[Question]:
    """Leave out the quantiles that lie too far out, and say so."""
    for place, question in enumerate(asked):
        try:
            question.put_to(wait)
        except (LimitError, UndecidedError) as error:
            notes.append(f"The {question.label('')} is left out, with any higher: {error}.")
            return asked[:place]
    return asked


def _formulas(listed: Table) -> Iterator[str]:
    """Yield the irrational answers that have a short formula, as equations."""
    for name, value, *_ in listed.rows:
        if isinstance(value, Value) and isinstance(value.number, Real) and not value.is_past_limit:
            with suppress(DiceError):
                formula = str(value.number.to_sympy())
                if len(formula) <= _FORMULA:
                    yield f"{name} = {formula}"


def _outcome_answers(
    game: Process, plays: Simulation | None, options: Options, notes: list[str]
) -> list[NamedAnswer]:
    chances: Mapping[Face, Rational | Real]
    if isinstance(game, EndlessGame):
        chances = _early_outcomes(game, notes)
        is_past_limit = False
    else:
        chances, is_past_limit = within_limit(
            lambda: game.outcomes, lambda: game.certified.outcomes, full=options.full
        )
        assert isinstance(chances, Chances)
        is_sure = sides(chances) == 1 and not law_of(game.duration).may_not_end()
        if is_sure or sides(chances) > _LISTED:
            return []
    found = []
    for outcome, chance in chances.items():
        name = f"P(outcome {name_of(outcome)})"
        if outcome is None and len(chances) == 1:
            name = "P(it ends)"
        estimate = None
        if plays is not None:
            estimate = plays.outcome(outcome)
        found.append(NamedAnswer(name, Value(chance, is_past_limit, is_chance=True), estimate))
    return found


def _early_outcomes(game: EndlessGame, notes: list[str]) -> dict[Face, Real]:
    """Return the whole chances of the outcomes that are likeliest in the first rolls."""
    early = game.after(_EARLY_ROLLS)
    stops = [state for state in early if isinstance(state, Stop)]
    stops.sort(key=lambda stop: as_ratio(early[stop]), reverse=True)
    shown = "the likeliest"
    if len(stops) > _LIKELIEST and early[stops[_LIKELIEST - 1]] == early[stops[_LIKELIEST]]:
        shown = "among the likeliest"
    notes.append(f"The outcomes shown are {shown} of the first rolls; there may be more.")
    return {stop.outcome: game.outcomes[stop.outcome] for stop in stops[:_LIKELIEST]}
