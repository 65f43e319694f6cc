"""Dice notation, in any letter case and spacing, read by recursive descent.

    sum     = product (("+" | "-") product)*
    product = signed (("*" | "x") signed)*
    signed  = ("+" | "-") signed | ("max" | "min") "(" sum ("," sum)* ")" | count | count? dice
    count   = number | "(" sum ")" | "[[" sum "]]"
    dice    = "d" (number | "%" | "F" | "{" faces "}") explode? keep? explode?
    explode = "!" | "x"
    keep    = ("k" | "d") ("h" | "l")? number?

An "x" after dice explodes them, unless a factor without a sign follows it.

The text is read twice: once for its mistakes, and only then for its value.
"""

import itertools
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from exactdice import limits
from exactdice.arith.inputs import rational, whole
from exactdice.arith.text import brief
from exactdice.die import pools, sums
from exactdice.die.face_lists import read_list
from exactdice.die.weight_table import (
    Face,
    Uniform,
    Weights,
    count_of,
    counted,
    merged,
    normalised,
    number,
)
from exactdice.errors import DiceError, warn

_TOKEN = re.compile(r"(?i)(?P<number>[0-9]+)|\{[^{}]*\}|\[\[|\]\]|max|min|[kd]\s*[hl]|\S")
_TYPESET = str.maketrans("\u2212\u2013\u00d7\u00b7", "--**")
_ONE: Weights = {1: 1}
_DIGIT_DICE = re.compile(r"44+|66+|88+")  # d66 and its kin, where each die may give one digit
_NO_FACTOR = ("", "+", "-", "*", ",", ")", "]]", "k", "kh", "kl", "dh", "dl")
_SIGNS: dict[str, Weights] = {"+": _ONE, "-": {-1: 1}}


class ExplodingDice(NamedTuple):
    """The sum of so many rolls of an exploding die, times a factor."""

    die: Weights
    rolls: int = 1
    factor: int = 1


class Roll(NamedTuple):
    """A finite die, plus exploding ones."""

    finite: Weights
    exploding: tuple[ExplodingDice, ...] = ()


class _Selection(NamedTuple):
    """What follows dice to keep or drop some, such as kh3."""

    word: str
    digits: str
    follows_space: bool


def explodes(text: str) -> bool:
    """Tell whether notation has exploding dice."""
    limits.TOKENS.check(len(text), "the dice notation")
    trial = _NotationParser(text, is_trial=True)
    trial.whole()
    return trial.has_explosions


def parse(text: str) -> Roll:
    """Return the roll that the notation stands for."""
    limits.TOKENS.check(len(text), "the dice notation")
    _NotationParser(text, is_trial=True).whole()
    return _NotationParser(text, is_trial=False).whole()


class _NotationParser:
    """A method for each rule of the grammar. In a trial, all dice count as the number 1."""

    def __init__(self, text: str, *, is_trial: bool) -> None:
        self._text = text
        self._is_trial = is_trial
        self._depth = 0
        self._tokens = list(_TOKEN.finditer(text.translate(_TYPESET)))[::-1]  # the next is last
        self._has_dice = False
        self.has_explosions = False

    def _peek(self, ahead: int = 0) -> str:
        if ahead >= len(self._tokens):
            return ""
        return "".join(self._tokens[-1 - ahead][0].lower().split())

    def _follows_space(self, ahead: int = 0) -> bool:
        if ahead >= len(self._tokens):
            return False
        start = self._tokens[-1 - ahead].start()
        return self._text[start - 1 : start].isspace()

    def _doubt(self, message: str) -> None:
        if not self._is_trial:  # so that it is said once, and only of text without mistakes
            warn(f"in {brief(self._text)}, {message}")

    def _take(self, *words: str) -> str:
        """Take the next token if it is one of these; else return the empty text."""
        word = self._peek()
        if word not in words:
            return ""
        self._tokens.pop()
        return word

    def _number(self) -> str:
        """Take the next token if it is a number; else return the empty text."""
        if self._tokens and self._tokens[-1]["number"]:
            return self._tokens.pop()[0]
        return ""

    def _mistake(self, expected: str) -> DiceError:
        found = "the end"
        if self._tokens:
            found = f"{brief(self._tokens[-1][0])} at character {self._tokens[-1].start() + 1}"
        return DiceError(
            f"cannot read the die {brief(self._text)}: expected {expected}, but found {found}; "
            "give a number of sides, notation such as 2d6+1 or 4d6kh3, or faces such as H,T"
        )

    def whole(self) -> Roll:
        roll = self._sum()
        if self._tokens:
            raise self._mistake("one of + - *")
        return roll

    def _sum(self) -> Roll:
        parts = [self._product()]
        while sign := self._take("+", "-"):
            parts.append(self._times(Roll(_SIGNS[sign]), self._product()))
        exploding = tuple(itertools.chain.from_iterable(part.exploding for part in parts))
        return Roll(sums.summed([(part.finite, 1) for part in parts]), exploding)

    def _product(self) -> Roll:
        roll = self._signed()
        while self._take("*", "x"):
            roll = self._times(roll, self._signed())
        return roll

    def _times(self, left: Roll, right: Roll) -> Roll:
        if left.exploding:
            left, right = right, left
        if not right.exploding:
            return Roll(sums.multiplied(left.finite, right.finite))
        if count_of(self._finite(left)) > 1:
            raise DiceError(
                f"in {brief(self._text)}, an exploding die can only be multiplied by a number"
            )
        [factor] = left.finite
        product = sums.multiplied(left.finite, right.finite)
        if factor == 0:
            return Roll(product)
        exploding = [dice._replace(factor=dice.factor * factor) for dice in right.exploding]
        return Roll(product, tuple(exploding))

    def _finite(self, roll: Roll) -> Weights:
        if roll.exploding:
            raise DiceError(
                f"in {brief(self._text)}, exploding dice can only be added and multiplied by a "
                "number; for more, write a Game"
            )
        return roll.finite

    def _signed(self) -> Roll:
        self._depth += 1
        limits.NESTING.check(2 * self._depth, "the nesting of the notation")
        if sign := self._take("+", "-"):
            roll = self._times(Roll(_SIGNS[sign]), self._signed())
        elif name := self._take("max", "min"):
            dice = list(map(self._finite, self._bracket(",")))
            roll = Roll(pools.extreme(dice, is_highest=name == "max"))
        elif re.fullmatch("[0-9]+", self._peek()):
            self._doubt_count()
            digits = self._number()
            roll = self._dice(Roll({whole(digits, "a number in the notation"): 1}))
        elif self._peek() == "(":
            roll = self._dice(self._bracket()[0])
        elif self._take("[["):
            inner = self._sum()
            if not self._take("]]"):
                raise self._mistake("]]")
            roll = self._dice(inner)
        elif self._peek() == "d":
            roll = self._dice(Roll(_ONE))
        else:
            raise self._mistake("a number or a die")
        self._depth -= 1
        return roll

    def _bracket(self, *separators: str) -> list[Roll]:
        if not self._take("("):
            raise self._mistake("(")
        parts = [self._sum()]
        while self._take(*separators):
            parts.append(self._sum())
        if not self._take(")"):
            raise self._mistake(" or ".join([*separators, ")"]))
        return parts

    def _dice(self, counts: Roll) -> Roll:
        """Read the dice after a count, if any follow."""
        if not self._take("d"):
            return counts
        self._has_dice = True
        die = self._faces()
        explodes = self._explosion()
        selection = self._selection()
        if selection is not None and not explodes:
            explodes = self._explosion()
        if not explodes:
            self._doubt_product(die)
        if self._is_trial:
            return Roll(_ONE)
        if count_of(self._finite(counts)) > 1:
            if selection is not None or explodes:
                raise DiceError(f"in {brief(self._text)}, only plain dice can have a random count")
            return Roll(sums.compound(die, counts.finite))
        count = whole(next(iter(counts.finite)), "the number of dice", 1)
        exploded = Roll({0: 1}, (ExplodingDice(die, count),))
        if selection is None:
            if explodes:
                return exploded
            return Roll(sums.summed([(die, count)]))
        kept = self._number_kept(selection, count)
        if explodes:
            self._finite(exploded)  # which refuses them
        return Roll(pools.kept(die, kept, count, is_highest=selection.word not in ("kl", "dh")))

    def _selection(self) -> _Selection | None:
        follows_space = self._follows_space()
        word = self._take("kh", "kl", "dh", "dl", "k", "d")
        if not word:
            return None
        digits = self._number()
        if word == "d" and not digits:
            raise self._mistake("the number of dice to drop")
        return _Selection(word, digits or "1", follows_space)

    def _number_kept(self, selection: _Selection, count: int) -> int:
        stated = whole(selection.digits, "the dice to keep or drop")
        if selection.word == "d":
            self._check_bare_drop(stated, count, is_apart=selection.follows_space)
        if stated > count:
            raise DiceError(f"{brief(self._text)} keeps or drops {stated} of only {count} dice")
        if selection.word.startswith("d"):
            return count - stated
        return stated

    def _explosion(self) -> bool:
        """Take the sign of exploding dice, if one comes next."""
        if self._peek() == "x" and self._peek(1) in _NO_FACTOR:
            if self._follows_space() and self._peek(1) in ("+", "-"):
                self._doubt("x explodes the dice; write ! for that, or * for a product")
        elif self._peek() != "!":
            return False
        self._tokens.pop()
        self.has_explosions = True
        return True

    def _doubt_product(self, die: Weights) -> None:
        """Warn of 4d8x8, in which the factor is also a face."""
        if self._peek() != "x" or not re.fullmatch("[0-9]+", self._peek(1)):
            return
        factor = whole(self._peek(1), "a number in the notation")
        if factor in die and self._peek(2) != "d":
            self._doubt(
                f"x{factor} multiplies by {factor}, but many rollers explode on {factor} there; "
                "write * for the product, or ! to explode on the highest face"
            )

    def _doubt_count(self) -> None:
        """Warn of 2d6+3 d4, in which the spaces suggest a bonus and then another die."""
        is_bonus = self._has_dice and not self._follows_space()
        is_own_die = self._peek(1) == "d" and self._follows_space(1) and not self._follows_space(2)
        if is_bonus and is_own_die:
            self._doubt(
                f"{self._peek()} is read as the number of the dice after it; leave out the space "
                "for that, or put + between them to add another die"
            )

    def _check_bare_drop(self, dropped: int, count: int, *, is_apart: bool) -> None:
        """Refuse 4d6 d4 and warn of 4d6 d1: a d without h or l may be meant as another die."""
        if dropped >= count:
            raise DiceError(
                f"in {brief(self._text)}, d{dropped} means to drop {dropped}, which drops every "
                f"die, as there are only {count}; to add a die, write +d{dropped}"
            )
        if is_apart:
            self._doubt(
                f"d{dropped} drops the lowest {dropped}; write dl{dropped} for that, or "
                f"+d{dropped} to add a die"
            )

    def _faces(self) -> Weights:
        if _DIGIT_DICE.fullmatch(self._peek()):
            self._doubt(_digit_dice_doubt(self._peek()))
        if sides := self._number():
            return Uniform(range(1, whole(sides, "the number of sides", 1) + 1))
        if self._take("%"):
            return Uniform(range(1, 101))
        if self._take("f"):
            return Uniform(range(-1, 2))
        if not self._peek()[1:].endswith("}"):
            raise self._mistake("the sides, %, F or faces in braces")
        listed = read_list(self._tokens.pop()[0])
        if isinstance(listed, Mapping):
            table = normalised(listed.items())
        else:
            table = counted(listed)
        if isinstance(table, Uniform):
            return table
        return merged((_value(face), weight) for face, weight in table.items())


def _digit_dice_doubt(sides: str) -> str:
    die = f"d{sides[0]}"
    by_digits = f"{die}*10+{die}"
    if len(sides) > 2:
        by_digits = f"{die}*100+{by_digits}"
    if len(sides) > 3:
        by_digits = f"...+{by_digits}"
    return (
        f"d{sides} has {sides} sides, but many games mean a {die} for each digit, as tens and "
        f"units; write {by_digits} for that, or d{{1..{sides}}} for the one die"
    )


def _value(face: Face) -> Face:
    with suppress(DiceError):
        return number(rational(face, "a face"))
    return face
