"""The value and the policy of a BestPlay, as the tables of a report."""

from collections.abc import Hashable, Sequence

from exactdice import limits
from exactdice.cli.arguments import Options
from exactdice.cli.formats import is_for_people
from exactdice.cli.report import Cell, Table, Value, name_of
from exactdice.games.adviser import Worth
from exactdice.games.lazy_mapping import LazyPolicy


def with_value(listed: Table, value: Worth, is_past_limit: bool) -> Table:
    """Return a list of answers with the value on top. A tuple has a row for each player."""
    if not isinstance(value, tuple):
        return listed.with_first_answer("value", Value(value, is_past_limit))
    for player in reversed(range(len(value))):
        own = Value(value[player], is_past_limit)
        listed = listed.with_first_answer(f"value for player {player}", own)
    return listed


def policy_tables(policy: LazyPolicy, options: Options) -> tuple[list[Table], list[str]]:
    """Return the tables of a policy, and any sentences that tell how to read them.

    People get the thresholds, if those are much shorter. Programs and workbooks get every choice.
    """
    limits.FACES.check(len(policy), "the table of the policy")
    rows = _every_choice(policy)
    whole = Table("policy", ["choice", "take"], rows)
    if options.full or not is_for_people(options):
        return [whole], []
    short = policy._thresholds()
    if not short.is_much_shorter_than(len(rows)):
        return [whole], []
    first, *others = [Table("policy", *block) for block in short.blocks]
    tables = [whole._replace(for_people=first)]
    # `whole` gives programs every choice. So each further block stands in for a table without
    # rows, which `Report.finished` drops from what programs and workbooks get.
    for block in others:
        tables.append(Table("policy", whole.columns, [], for_people=block))
    return tables, short.legend


def _every_choice(policy: LazyPolicy) -> list[list[Cell]]:
    """Return the name and the label of each choice.

    Programs rely on the flat text, such as 1,2,3. So a column has brackets and quotes only where
    that text is unclear, as it is for the hands of a Turn.
    """
    from exactdice.games.policy_table import label_text, name_text
    from exactdice.games.turn_space import ChoiceNodes

    has_turns = isinstance(policy._nodes, ChoiceNodes)
    names = list(policy)
    labels = list(policy.values())
    name_cells = list(map(name_of, names))
    if has_turns or _is_ambiguous(names, name_cells):
        name_cells = list(map(name_text, names))
    label_cells = list(map(name_of, labels))
    if has_turns or _is_ambiguous(labels, label_cells) or "" in label_cells:
        label_cells = list(map(label_text, labels))
    return [[name, label] for name, label in zip(name_cells, label_cells, strict=True)]


def _is_ambiguous(values: Sequence[Hashable], texts: Sequence[str]) -> bool:
    """Tell whether two different values share a text."""
    pairs = set(zip(values, texts, strict=True))
    return len(pairs) > len(set(texts))
