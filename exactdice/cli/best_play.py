"""The value and the policy of a BestPlay, as the tables of a report."""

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
    rows: list[list[Cell]] = [[name_of(at), name_of(label)] for at, label in policy.items()]
    whole = Table("policy", ["choice", "take"], rows)
    if options.full or not is_for_people(options):
        return [whole], []
    short = policy._thresholds()
    if not short.is_much_shorter_than(len(rows)):
        return [whole], []
    first, *others = [Table("policy", *block) for block in short.blocks]
    tables = [whole._replace(for_people=first)]
    for block in others:  # a table without rows is left out
        tables.append(Table("policy", whole.columns, [], for_people=block))
    return tables, short.legend
