"""The report on anything that has outcomes and a duration."""

from contextlib import suppress
from typing import Any

from exactdice.cli import questions
from exactdice.cli.arguments import Options
from exactdice.cli.questions import Answer, Question
from exactdice.cli.report import Report, Value, name_of
from exactdice.die import Chances, sides
from exactdice.errors import DiceError, LimitError, UndecidedError
from exactdice.games import EndlessGame
from exactdice.reals import Real
from exactdice.simulation import Play, Simulation
from exactdice.waiting import law_of

_LISTED = 100  # more outcomes than this are left out of a summary
_FIRST_ROLLS, _LIKELIEST = 20, 10
_FORMULA = 150  # characters


def game_report(game: Any, play: Play | None, options: Options, *, is_summary: bool) -> Report:
    """Answer the shared questions. If there are none and `is_summary`, give the usual answers."""
    wait, asked, notes = game.duration, questions.asked(options), list[str]()
    is_summary = is_summary and not asked and options.table is None
    if is_summary:
        is_endless = isinstance(game, EndlessGame)
        asked = (
            [Question("median"), Question("cdf", _FIRST_ROLLS)]
            if is_endless
            else questions.summary(wait)
        )
        if law_of(wait).has_long_tail:
            asked = _within_reach(asked, wait, notes)
    if play is None and options.simulate is not None:
        raise DiceError("--simulate needs a game with finitely many states, or a ready rule")
    plays = questions.simulation(wait, play, asked, options) if play else None
    more = _outcomes(game, plays, options, notes) if is_summary else []
    tables = questions.tables(wait, wait._unit, asked, options, plays, more)
    for name, value, *_ in tables[0].rows:
        if isinstance(value, Value) and isinstance(value.number, Real) and not value.is_past_limit:
            with suppress(DiceError):
                if len(formula := str(value.number.to_sympy())) <= _FORMULA:
                    notes.append(f"{name} = {formula}")
    return Report(f"{repr(game)[1:-1]}: the number of {wait._unit}", tables, notes)


def _within_reach(asked: list[Question], wait: Any, notes: list[str]) -> list[Question]:
    """Leave out the quantiles that lie too far out, and say so."""
    for place, question in enumerate(asked):
        try:
            question.put_to(wait)
        except (LimitError, UndecidedError) as error:
            notes.append(f"The {question.label('')} is left out, with any higher: {error}.")
            return asked[:place]
    return asked


def _outcomes(
    game: Any, plays: Simulation | None, options: Options, notes: list[str]
) -> list[Answer]:
    if isinstance(game, EndlessGame):
        early = game.after(_FIRST_ROLLS // 4)
        stops = sorted(
            (x for x in early if hasattr(x, "outcome")), key=early.__getitem__, reverse=True
        )
        shown = "the likeliest"
        if len(stops) > _LIKELIEST and early[stops[_LIKELIEST - 1]] == early[stops[_LIKELIEST]]:
            shown = "among the likeliest"
        notes.append(f"The outcomes shown are {shown} of the first rolls; there may be more.")
        found = Value({stop.outcome: game.outcomes[stop.outcome] for stop in stops[:_LIKELIEST]})
    else:
        found = Question("outcomes").value(game, full=options.full)
        chances: Chances[Any] = found.number
        is_sure = sides(chances) == 1 and not law_of(game.duration).may_not_end()
        if is_sure or sides(chances) > _LISTED:
            return []
    return [
        (
            "P(it ends)"
            if outcome is None and len(found.number) == 1
            else f"P(outcome {name_of(outcome)})",
            Value(chance, found.is_past_limit),
            plays.outcome(outcome) if plays else None,
        )
        for outcome, chance in found.number.items()
    ]
