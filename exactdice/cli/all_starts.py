"""The table of `exactdice game --all-starts`: the mean and the chance of each end, by state."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import TypeAlias

from exactdice import limits
from exactdice.arith.types import Rational
from exactdice.chains import END, ROLL
from exactdice.chains.all_starts import certified_from_all_starts, fates, from_all_starts
from exactdice.cli.arguments import Options
from exactdice.cli.questions import within_limit
from exactdice.cli.report import Cell, Table, Value, face_cell, name_of
from exactdice.errors import DiceError
from exactdice.games import Game, StateSpace, state_space_of
from exactdice.reals import Real, plainest

_Answers: TypeAlias = Sequence[Sequence[Rational | Real | float]]


def all_starts_table(game: Game, options: Options) -> Table:
    """Return a row for each state in which a die is rolled."""
    space = state_space_of(game)
    chain = space.chain
    nodes = [node for node in space.order if chain.model.kinds[node] == ROLL]
    if not nodes:
        raise DiceError("--all-starts has nothing to list, since every state is an end")
    limits.ROWS.check(len(nodes), "the table of all starts")

    def exact() -> _Answers:
        return from_all_starts(chain, nodes)

    def certified() -> _Answers:
        return certified_from_all_starts(chain, nodes)

    answers, _ = within_limit(exact, certified, full=options.full)
    rows = []
    for node, numbers in zip(nodes, answers, strict=True):
        row: list[Cell] = [face_cell(space.states[node])]
        for place, number in enumerate(numbers):
            if isinstance(number, Real):
                number = plainest(number)
            row.append(Value(number, isinstance(number, Real), is_chance=place > 0))
        rows.append(row)
    headings = _chance_headings(space)
    for_people = Table("all_starts", ["start", "mean", *headings], rows)
    return Table("all_starts", ["state", "mean", *headings], rows, for_people)


def _chance_headings(space: StateSpace) -> list[str]:
    """Name the chances as a summary does. Outcomes such as 1 and "1" must stay apart."""
    nodes = [min(goals) for goals in fates(space.chain)]
    ends = [node for node in nodes if space.chain.model.kinds[node] == END]
    outcomes: list[Hashable] = space.outcomes(ends)
    counts = Counter(map(name_of, outcomes))
    headings = []
    for outcome in outcomes:
        if outcomes == [None]:
            headings.append("P(it ends)")
        elif counts[name_of(outcome)] > 1:
            headings.append(f"P(outcome {outcome!r})")
        else:
            headings.append(f"P(outcome {name_of(outcome)})")
    if len(ends) < len(nodes):
        headings.append("P(never)")
    return headings
