"""Match the labels of a matrix's columns to those of its rows.

The first of these rules is taken by which each row has a column, or each column a row:

1. The labels are equal, or are spellings of one name: sun and SUN, 1 and "1.0", or R's X1 and V1.
2. They are equal without the words that mark a side, as From_a and To_a are.
3. They are equal without whatever all labels of a side share. This is a doubt.
4. One side is only numbered, as pandas and R do by default, so the order tells. This is a doubt.

If none is, the first rule matches what it can.
"""

import re
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from exactdice.arith.text import brief
from exactdice.errors import DiceError
from exactdice.tables.cells import read_face

_FROM = r"(?i:from|von|current)[ _.:]+|[Ff]rom(?=[A-Z0-9])"
_TO = r"(?i:to|nach|next)[ _.:]+|[Tt]o(?=[A-Z0-9])"


class Matching(NamedTuple):
    """The state of each row and of each column, and what was assumed."""

    rows: list[Hashable]
    columns: list[Hashable]
    doubt: str = ""


def match_labels(rows: Sequence[Hashable], columns: Sequence[Hashable]) -> Matching:
    """Return the states that the labels stand for. Each side's labels must be different."""
    plain = _by_spelling(rows, columns)
    if _is_complete(plain):
        return plain
    for rule in (_without_from_and_to, _without_shared_words, _by_order):
        matching = rule(rows, columns)
        if matching is not None and _is_complete(matching):
            return matching
    unmarked = _without_from_and_to(rows, columns)
    return unmarked or plain


def _is_complete(matching: Matching) -> bool:
    rows = set(matching.rows)
    columns = set(matching.columns)
    if len(rows) < len(matching.rows) or len(columns) < len(matching.columns):
        return False
    return rows <= columns or columns <= rows


def _by_spelling(rows: Sequence[Hashable], columns: Sequence[Hashable]) -> Matching:
    """Give a column that has no row the label of the only row that it can be a spelling of."""
    titles = set(columns)
    spelled: dict[str, list[Hashable]] = {}
    for row in rows:
        if row not in titles:
            for spelling in {_folded(row), *_names_in_r(row)}:
                spelled.setdefault(spelling, []).append(row)
    labels = set(rows)
    matched = []
    for column in columns:
        candidates = spelled.get(_folded(column), [])
        if column not in labels and len(candidates) == 1 and candidates[0] not in titles:
            column = candidates[0]
            titles.add(column)
        matched.append(column)
    return Matching(list(rows), matched)


def _folded(label: Hashable) -> str:
    return str(read_face(str(label).strip())).casefold()


def _names_in_r(label: Hashable) -> list[str]:
    """Return the names that R gives to the column of a label, in lower case."""
    name = re.sub(r"[^\w.]", ".", _folded(label))
    if _folded(label)[:1].isalpha():
        return [name]
    return [f"x{name}", f"v{name}"]


def _without_from_and_to(rows: Sequence[Hashable], columns: Sequence[Hashable]) -> Matching | None:
    if _without(_TO, rows) and _without(_FROM, columns):
        raise DiceError(
            f"the rows say to and the columns from, as {brief(rows[0])} and {brief(columns[0])} "
            "do, so transpose it: row i holds the chances from state i"
        )
    sources = _without(_FROM, rows)
    targets = _without(_TO, columns)
    if sources is None and targets is None:
        return None
    return _by_spelling(sources or rows, targets or columns)


def _without(start: str, labels: Sequence[Hashable], end: str = "") -> list[Hashable] | None:
    """Return the labels without these patterns, if all have them and still differ."""
    bare: list[Hashable] = []
    for label in labels:
        match = re.fullmatch(f"(?:{start})(.+){end}", str(label))
        if match is None:
            return None
        bare.append(read_face(match[1]))
    if len(set(bare)) < len(bare):
        return None
    return bare


def _without_shared_words(rows: Sequence[Hashable], columns: Sequence[Hashable]) -> Matching | None:
    if set(rows) & set(columns):
        return None
    matching = _by_spelling(_own_words(rows), _own_words(columns))
    for row, state in zip(rows, matching.rows, strict=True):
        if state in matching.columns:
            column = columns[matching.columns.index(state)]
            doubt = (
                f"the row {brief(row)} and the column {brief(column)} are taken for one state, "
                f"{brief(state)}, and so on; to be sure of that, give them the same label"
            )
            return matching._replace(doubt=doubt)
    return None


def _own_words(labels: Sequence[Hashable]) -> Sequence[Hashable]:
    """Return the labels without the whole words with which they all start or end."""
    texts = [label for label in labels if isinstance(label, str)]
    if len(texts) < max(2, len(labels)):
        return labels
    start = _shared_start([re.findall(r"[^ _.:]*[ _.:]", text) for text in texts])
    end = _shared_start([re.findall(r"[ _.:(][^ _.:(]*", text)[::-1] for text in texts])
    return _without(re.escape("".join(start)), labels, re.escape("".join(end[::-1]))) or labels


def _shared_start(lists: list[list[str]]) -> list[str]:
    shared = []
    for words in zip(*lists, strict=False):
        if len(set(words)) > 1:
            break
        shared.append(words[0])
    return shared


def _by_order(rows: Sequence[Hashable], columns: Sequence[Hashable]) -> Matching | None:
    if len(rows) != len(columns) or set(rows) & set(columns):
        return None
    are_defaults_of_r = _are_numbered(columns, "V") or _are_numbered(columns, "X")
    if are_defaults_of_r or (_are_numbered(columns, "") and _are_names(rows)):
        states = list(rows)
    elif _are_numbered(rows, "") and _are_names(columns):
        states = list(columns)
    else:
        return None
    doubt = (
        f"the rows are labelled {brief(list(rows))} and the columns {brief(list(columns))}, so "
        "they are matched by their order; to be sure of that, give them the same labels"
    )
    return Matching(states, states, doubt)


def _are_numbered(labels: Sequence[Hashable], letter: str) -> bool:
    numbered = [f"{letter}{number}" for number in range(len(labels) + 1)]
    return list(map(str, labels)) in (numbered[:-1], numbered[1:])


def _are_names(labels: Sequence[Hashable]) -> bool:
    return not all(isinstance(read_face(str(label)), int) for label in labels)
