"""A scheme in plain words, to follow at the table."""

import itertools
import textwrap
from collections.abc import Callable, Sequence
from typing import NamedTuple

from gmpy2 import mpq, mpz

from exactdice.arith.radix import digit_values
from exactdice.arith.text import brief
from exactdice.die import Face
from exactdice.schemes.cases import Deal
from exactdice.schemes.rejection import Rejection
from exactdice.schemes.tree import Cycle, Tree

_PLAIN = "Roll until the table gives a result. Each roll has its own row."
_WHOLE_TABLE = 24  # a rule with more rows is cut off
_RARE = 10**6  # where fewer than one play in so many goes on
_LISTED = 60  # the outcomes of one row
_NAMED = 12  # the faces of one phrase
_WIDTH = 96


class Words(NamedTuple):
    """What the instructions call things."""

    faces: Sequence[Face]  # of the die, lowest first
    outcomes: Sequence[Face]
    is_bet: bool  # the outcomes are a win and a loss

    def result(self, index: int) -> str:
        """Return what an outcome means."""
        if not self.is_bet:
            return f"the result is {_name(self.outcomes[index])}"
        if self.outcomes[index]:
            return "you win"
        return "you lose"

    def rolls(self, throws: range) -> str:
        """Return the faces of these throws, as "1", "1 or 2" or "1 to 5"."""
        first = _name(self.faces[throws[0]])
        last = _name(self.faces[throws[-1]])
        count = throws.stop - throws.start
        if count == 1:
            return last
        if count > _NAMED or (count > 2 and isinstance(self.faces, range)):
            return f"{first} to {last}"
        others = ", ".join(_name(self.faces[throw]) for throw in throws[:-1])
        return f"{others} or {last}"

    def order(self) -> str:
        """Return a sentence on the order of the faces, unless they count up."""
        if isinstance(self.faces, range) and self.faces.step == 1:
            return ""
        listed = ", ".join(map(_name, self.faces[:_LISTED]))
        if self.faces[_LISTED:]:
            listed += f", and so on to {_name(self.faces[-1])}"
        return f"The faces go in the order {listed}. "


def _name(face: Face) -> str:
    if isinstance(face, tuple):
        return f"({', '.join(map(_name, face))})"
    if isinstance(face, str):
        return face
    return brief(face)


def explain(rule: Rejection | Tree, words: Words) -> str:
    """Return the instructions."""
    sure = rule.play(())
    if sure is not None:
        return f"No roll is needed: {words.result(sure)}."
    if isinstance(rule, Rejection):
        lines = _rejection(rule, words)
    else:
        lines = _tree(rule, words)
    return "\n".join(map(_wrapped, lines))


def _wrapped(line: str) -> str:
    if line.startswith(" "):  # a row of a table
        return textwrap.fill(line, _WIDTH, subsequent_indent=" " * 6)
    return textwrap.fill(line, _WIDTH)


def _with_order(sentence: str, base: int, words: Words) -> str:
    """Put the order of the faces first, if a row may give only the ends of a span of them."""
    if base > _NAMED:
        return words.order() + sentence
    return sentence


def _verdicts(deal: Deal, words: Words, cases: Callable[[range], str]) -> list[str]:
    spans = list(itertools.islice(deal.spans(), _LISTED + 1))
    phrases = [f"{cases(span)}: {words.result(index)}" for index, span in spans[:_LISTED]]
    if len(spans) > _LISTED:
        phrases.append(f"and so on, up to {cases(range(deal.size - 1, deal.size))}")
    return phrases


def _rejection(rule: Rejection, words: Words) -> list[str]:
    def sequence(case: int) -> str:
        throws = digit_values(mpz(case), rule.base, rule.throws)
        return " ".join(_name(words.faces[throw]) for throw in throws)

    def named(cases: range) -> str:
        if rule.throws == 1:
            return words.rolls(cases)
        if cases[0] == cases[-1]:
            return sequence(cases[0])
        return f"from {sequence(cases[0])} to {sequence(cases[-1])}"

    if rule.throws == 1:
        lead = _with_order("Roll once.", rule.base, words)
    else:
        lead = (
            f"{words.order()}Roll {rule.throws} times and note the faces in turn. Such lists are "
            "ordered as in a dictionary: by the first roll, and on a tie by the next."
        )
    rows = _verdicts(rule.deal, words, named)
    if rule.deal.size < rule.cases:
        rows.append(f"{named(range(rule.deal.size, rule.cases))}: start again")
    return [lead, *(f"  {row}" for row in rows)]


def _tree(rule: Tree, words: Words) -> list[str]:
    cycle = rule.cycle(_WHOLE_TABLE)
    if words.is_bet and cycle is not None:
        sentences = _by_counting(rule, words, cycle)
        if sentences:
            return sentences
    if cycle is not None and cycle.levels > _WHOLE_TABLE:
        cycle = None
    undecided = _undecided_cases(rule, cycle)
    last = len(undecided) - 1
    if max(undecided) == 1:  # then the last roll alone tells the case
        lines = [_with_order(_PLAIN, rule.base, words)]
        rows = [_plain_row(rule.deal(level), rule.base, words) for level in range(1, last + 1)]
    else:
        lines = [_scored(rule, words)]
        rows = [
            _scored_row(rule.deal(level), undecided[level], words) for level in range(1, last + 1)
        ]
    for level, phrases in enumerate(rows, 1):
        lines.append(f"  Roll {level}. {'; '.join(phrases)}.")
    if undecided[last] == 0:
        return lines
    if cycle is not None:
        lines.append(f"After roll {last}, go on from the row for roll {cycle.preperiod + 1}.")
    else:
        more = brief(mpq(undecided[last], rule.base**last))
        lines.append(
            f"The chance of needing more than {last} rolls is {more}. The table goes on by the "
            f"digits of the chances in base {brief(rule.base)}; play settles any rolls."
        )
    return lines


def _undecided_cases(rule: Tree, cycle: Cycle | None) -> list[int]:
    """Return how many cases go on after each level: for one cycle, or else until they are rare."""
    undecided = [1]
    while undecided[-1] > 0:
        level = len(undecided) - 1
        if cycle is not None and level >= cycle.levels:
            break
        if cycle is None and undecided[-1] * _RARE <= rule.base**level:
            break
        undecided.append(undecided[-1] * rule.base - rule.deal(level + 1).size)
    return undecided


def _plain_row(deal: Deal, base: int, words: Words) -> list[str]:
    phrases = _verdicts(deal, words, words.rolls)
    if deal.size < base:
        phrases.append(f"{words.rolls(range(deal.size, base))}: roll again")
    return phrases


def _scored_row(deal: Deal, undecided: int, words: Words) -> list[str]:
    phrases = _verdicts(deal, words, _scores)
    if undecided > 0:
        action = "roll again"
        if deal.size > 0:
            action = f"subtract {brief(deal.size)} and roll again"
        phrases.append(f"{_scores(range(deal.size, deal.size + undecided))}: {action}")
    return phrases


def _scored(rule: Tree, words: Words) -> str:
    value = (
        f"0 for {_name(words.faces[0])}, up to {brief(rule.base - 1)} for {_name(words.faces[-1])}"
    )
    return (
        f"{words.order()}Keep a score, which starts at 0. On each roll, multiply it by "
        f"{brief(rule.base)} and add {value}. Then find the score in the row for that roll."
    )


def _scores(cases: range) -> str:
    if cases[0] == cases[-1]:
        return brief(cases[0])
    return f"{brief(cases[0])} to {brief(cases[-1])}"


def _by_counting(rule: Tree, words: Words, cycle: Cycle) -> list[str]:
    """Return the rule in two sentences, if only the number of rolls decides."""
    preperiod, period = cycle
    if preperiod > 0 or period == 0:
        return []
    wins = []
    for level in range(1, period + 1):
        indices = [index for index, _ in rule.deal(level).spans()]
        if len(indices) != 1:
            return []
        if words.outcomes[indices[0]]:
            wins.append(level)
    if period == 2 and wins == [2]:
        test = "took an even number of rolls"
    elif period == 2:
        test = "took an odd number of rolls"
    elif wins == [period]:
        test = f"took a multiple of {period} rolls"
    else:
        remainders = " or ".join(str(count % period) for count in wins)
        test = f"number of rolls, divided by {period}, leaves the remainder {remainders}"
    return [
        f"Roll until you get something other than {_name(words.faces[-1])}.",
        f"You win if that {test}; otherwise you lose.",
    ]
