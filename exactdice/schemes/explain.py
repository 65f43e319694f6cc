"""A scheme in plain words, to follow at the table."""

import itertools
import textwrap
from collections.abc import Callable, Sequence
from typing import NamedTuple

from gmpy2 import mpq

from exactdice.arith.radix import digit_values
from exactdice.arith.text import brief
from exactdice.die import Face
from exactdice.schemes.cases import Deal
from exactdice.schemes.rejection import Rejection
from exactdice.schemes.tree import Tree

_PLAIN = "Roll until the table gives a result. Each roll has its own row."
_WHOLE_TABLE = 24  # a rule with more rows is cut off
_RARE = 10**6  # where fewer than one play in so many goes on
_LISTED = 60  # the outcomes of one row
_NAMED = 12  # the faces of one phrase


class Words(NamedTuple):
    """What the instructions call things."""

    faces: Sequence[Face]  # of the die, lowest first
    outcomes: Sequence[Face]
    is_bet: bool  # the outcomes are a win and a loss

    def result(self, index: int) -> str:
        """Return what an outcome means."""
        if self.is_bet:
            return "you win" if self.outcomes[index] else "you lose"
        return f"the result is {_name(self.outcomes[index])}"

    def rolls(self, throws: range) -> str:
        """Return the faces of these throws, as "1", "1 or 2" or "1 to 5"."""
        first, last = self.faces[throws[0]], self.faces[throws[-1]]
        count = throws.stop - throws.start
        if count > _NAMED or (count > 2 and isinstance(self.faces, range)):
            return f"{_name(first)} to {_name(last)}"
        *others, final = (_name(self.faces[throw]) for throw in throws)
        return f"{', '.join(others)} or {final}" if others else final

    def order(self) -> str:
        """Return a sentence on the order of the faces, unless they count up."""
        if isinstance(self.faces, range) and self.faces.step == 1:
            return ""
        return f"The faces go in the order {', '.join(map(_name, self.faces[:_LISTED]))}" + (
            f", and so on to {_name(self.faces[-1])}. " if self.faces[_LISTED:] else ". "
        )


def _name(face: Face) -> str:
    if isinstance(face, tuple):
        return f"({', '.join(map(_name, face))})"
    return face if isinstance(face, str) else brief(face)


def explain(rule: Rejection | Tree, words: Words) -> str:
    """Return the instructions."""
    if (sure := rule.play(())) is not None:
        return f"No roll is needed: {words.result(sure)}."
    lines = _rejection(rule, words) if isinstance(rule, Rejection) else _tree(rule, words)
    return "\n".join(
        textwrap.fill(line, 96, subsequent_indent="      " * line.startswith(" ")) for line in lines
    )


def _verdicts(deal: Deal, words: Words, cases: Callable[[range], str]) -> list[str]:
    spans = list(itertools.islice(deal.spans(), _LISTED + 1))
    phrases = [f"{cases(span)}: {words.result(index)}" for index, span in spans[:_LISTED]]
    if len(spans) > _LISTED:
        phrases.append(f"and so on, up to {cases(range(deal.size - 1, deal.size))}")
    return phrases


def _rejection(rule: Rejection, words: Words) -> list[str]:
    def sequences(throws: range) -> str:
        ends = (digit_values(case, rule.base, rule.throws) for case in (throws[0], throws[-1]))
        first, last = (" ".join(_name(words.faces[throw]) for throw in end) for end in ends)
        return first if throws[0] == throws[-1] else f"from {first} to {last}"

    cases = words.rolls if rule.throws == 1 else sequences
    if rule.throws == 1:
        lead = f"{words.order() * (rule.base > _NAMED)}Roll once."
    else:
        lead = (
            f"{words.order()}Roll {rule.throws} times and note the faces in turn. Such lists are "
            "ordered as in a dictionary: by the first roll, and on a tie by the next."
        )
    rows = _verdicts(rule.deal, words, cases)
    if rule.deal.size < rule.cases:
        rows.append(f"{cases(range(rule.deal.size, rule.cases))}: start again")
    return [lead, *(f"  {row}" for row in rows)]


def _tree(rule: Tree, words: Words) -> list[str]:
    cycle = rule.cycle(_WHOLE_TABLE)
    if words.is_bet and cycle and (sentences := _by_counting(rule, words, *cycle)):
        return sentences
    is_whole = cycle is not None and cycle[0] + (cycle[1] or 0) <= _WHOLE_TABLE
    lives = [1]  # the cases that go on after each level
    while lives[-1] and (
        len(lives) <= cycle[0] + (cycle[1] or 0)
        if cycle and is_whole
        else lives[-1] * _RARE > rule.base ** (len(lives) - 1)
    ):
        lives.append(lives[-1] * rule.base - rule.deal(len(lives)).size)
    is_plain = max(lives) == 1
    lines = [words.order() * (rule.base > _NAMED) + _PLAIN if is_plain else _scored(rule, words)]
    for level, live in enumerate(lives[1:], 1):
        deal = rule.deal(level)
        phrases = _verdicts(deal, words, words.rolls if is_plain else _scores)
        if live and is_plain:
            phrases.append(f"{words.rolls(range(deal.size, rule.base))}: roll again")
        elif live:
            rest = _scores(range(deal.size, deal.size + live))
            phrases.append(
                f"{rest}: {f'subtract {brief(deal.size)} and ' * (deal.size > 0)}roll again"
            )
        lines.append(f"  Roll {level}. {'; '.join(phrases)}.")
    last = len(lives) - 1
    if lives[-1] and cycle and is_whole:
        lines.append(f"After roll {last}, go on from the row for roll {cycle[0] + 1}.")
    elif lives[-1]:
        more = brief(mpq(lives[-1], rule.base**last))
        lines.append(
            f"The chance of needing more than {last} rolls is {more}. The table goes on by the "
            f"digits of the chances in base {brief(rule.base)}; play settles any rolls."
        )
    return lines


def _scored(rule: Tree, words: Words) -> str:
    value = (
        f"0 for {_name(words.faces[0])}, up to {brief(rule.base - 1)} for {_name(words.faces[-1])}"
    )
    return (
        f"{words.order()}Keep a score, which starts at 0. On each roll, multiply it by "
        f"{brief(rule.base)} and add {value}. Then find the score in the row for that roll."
    )


def _scores(cases: range) -> str:
    return brief(cases[0]) if cases[0] == cases[-1] else f"{brief(cases[0])} to {brief(cases[-1])}"


def _by_counting(rule: Tree, words: Words, before: int, length: int | None) -> list[str]:
    """Return the rule in two sentences, if only the number of rolls decides."""
    if before or not length:
        return []
    verdicts = [[i for i, _ in rule.deal(level).spans()] for level in range(1, length + 1)]
    if any(len(indices) != 1 for indices in verdicts):
        return []
    wins = [count for count, [index] in enumerate(verdicts, 1) if words.outcomes[index]]
    if length == 2:
        test = f"took an {'even' if wins == [2] else 'odd'} number of rolls"
    elif wins == [length]:
        test = f"took a multiple of {length} rolls"
    else:
        rests = " or ".join(str(count % length) for count in wins)
        test = f"number of rolls, divided by {length}, leaves the remainder {rests}"
    return [
        f"Roll until you get something other than {_name(words.faces[-1])}.",
        f"You win if that {test}; otherwise you lose.",
    ]
