"""What follows the d of dice notation: the faces, and the modifiers.

    dice     = "d" (number | "%" | "F" | "{" faces "}") modifier*
    modifier = ("r" | "rr" | "ro" | "cs") test | ("min" | "max") number | "!" | "!!" | "x"
             | ("k" | "d") ("h" | "l")? number? | "-" ("L" | "H")
    test     = number | ("<" | "<=" | "=" | ">=" | ">") "-"? number

An "x" after dice explodes them, unless a factor without a sign follows it.
"""

import re
from collections.abc import Mapping
from contextlib import suppress

from exactdice import limits
from exactdice.arith.inputs import rational, whole
from exactdice.arith.text import brief
from exactdice.die.arithmetic import RELATIONS
from exactdice.die.face_lists import read_list
from exactdice.die.notation.syntax import (
    Amount,
    Clamp,
    Constant,
    Dice,
    Explosion,
    Modifier,
    Node,
    Reroll,
    Selection,
    Successes,
    Test,
)
from exactdice.die.notation.tokens import Tokens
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
from exactdice.errors import DiceError

IN_WORDS = {"<": "less than", "<=": "at most", "=": "exactly", ">=": "at least", ">": "more than"}

_DIGIT_DICE = re.compile(r"44+|66+|88+")  # d66 and its kin, where each die may give one digit
_FACTOR_STARTS = ("(", "[[", "d", "adv", "dis", "x")  # xx is a mistake, and no explosion


def amount_of(digits: str) -> Amount:
    """Return a number of the notation."""
    limits.COUNT.check(len(digits) - 1, "a number in the notation")
    value: Amount = number(rational(digits, "a number in the notation"))  # type: ignore[assignment]
    return value


def dice(tokens: Tokens, count: Node) -> Dice:
    """Read what follows a d."""
    die = _faces(tokens)
    modifiers: list[Modifier] = []
    while (modifier := _modifier(tokens, count, modifiers)) is not None:
        modifiers.append(modifier)
        limits.NESTING.check(len(modifiers), "the row of modifiers")
    _doubt_product(tokens, die)
    is_one_large_die = count == Constant(1) and count_of(die) >= 20
    if is_one_large_die and any(isinstance(modifier, Successes) for modifier in modifiers):
        tokens.doubt(
            "cs makes the die count 1 or 0, but in some rollers it only marks a critical hit; "
            "leave it out for the total, or write (d20>=19) for the count"
        )
    return Dice(count, die, tuple(modifiers))


# The faces


def _faces(tokens: Tokens) -> Weights:
    word = tokens.peek().word
    if _DIGIT_DICE.fullmatch(word):
        tokens.doubt(_digit_dice_doubt(word))
    if sides := tokens.take_number():
        return Uniform(range(1, whole(sides, "the number of sides", 1) + 1))
    if tokens.take("%"):
        return Uniform(range(1, 101))
    if tokens.take("f"):
        return Uniform(range(-1, 2))
    if not word[1:].endswith("}"):
        raise tokens.mistake("the sides, %, F or faces in braces")
    listed = read_list(tokens.pop().written)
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


# The modifiers


def _modifier(tokens: Tokens, count: Node, earlier: list[Modifier]) -> Modifier | None:
    """Read the next modifier, if one follows."""
    word = tokens.peek().word
    following = tokens.peek(1)
    if word in ("r", "rr", "ro"):
        return _reroll(tokens, earlier)
    if word in ("min", "max") and following.is_number:
        tokens.pop()
        return Clamp(amount_of(tokens.take_number()), is_least=word == "min")
    if word in ("kh", "kl", "dh", "dl", "k", "d"):
        return _selection(tokens, count)
    if word == "-" and following.word in ("l", "h"):
        tokens.pop()
        return Selection(1, is_drop=True, keeps_highest=tokens.pop().word == "l")
    if word == "cs":
        tokens.pop()
        test = _test(tokens, word)
        say_successes(tokens, word, test)
        return Successes(test)
    if word in ("!", "!!"):
        return Explosion(is_compound=tokens.pop().word == "!!")
    if word == "x" and not _is_factor_after_x(tokens):
        if tokens.pop().is_apart and following.word in ("+", "-"):
            tokens.doubt("x explodes the dice; write ! for that, or * for a product")
        tokens.readings.append("x explodes the dice: the highest face is rolled again and added.")
        return Explosion(is_compound=False)
    return None


def _is_factor_after_x(tokens: Tokens) -> bool:
    following = tokens.peek(1)
    if following.is_number or following.word in _FACTOR_STARTS:
        return True
    return following.word in ("max", "min", "floor", "ceil", "abs") and tokens.peek(2).word == "("


def _doubt_product(tokens: Tokens, die: Weights) -> None:
    """Warn of 4d8x8, in which the factor is also a face."""
    sign, digits, following = map(tokens.peek, range(3))
    if sign.word != "x" or not digits.is_number or following.word == "d":
        return
    factor = digits.word
    if amount_of(factor) in die:
        tokens.doubt(
            f"x{factor} multiplies by {factor}, but many rollers explode on {factor} there; "
            "write * for the product, or ! to explode on the highest face"
        )


def _test(tokens: Tokens, word: str) -> Test:
    relation = tokens.take(*RELATIONS)
    sign = ""
    if relation:
        sign = tokens.take("-")
    digits = tokens.take_number()
    if not digits:
        raise tokens.mistake(f"a face or a comparison after {word}, as in {word}1 or {word}<=2")
    return Test(relation or "=", amount_of(sign + digits))


def _described(test: Test) -> str:
    if test.relation == "=":
        return brief(test.bound)
    return f"{IN_WORDS[test.relation]} {brief(test.bound)}"


def _doubt_strict(tokens: Tokens, word: str, test: Test) -> None:
    if test.relation not in ("<", ">"):
        return
    bound = brief(test.bound)
    tokens.doubt(
        f"{word}{test.relation}{bound} does not include {bound}, but some rollers do; write "
        f"{word}{test.relation}={bound} to include it, or {test.relation}= with the face before it"
    )


def say_successes(tokens: Tokens, word: str, test: Test) -> None:
    """Note how a count of successes is read."""
    _doubt_strict(tokens, word, test)
    tokens.readings.append(f"The result counts successes: the dice that show {_described(test)}.")


def _reroll(tokens: Tokens, earlier: list[Modifier]) -> Reroll:
    word = tokens.pop().word
    test = _test(tokens, word)
    _doubt_strict(tokens, word, test)
    reroll = Reroll(test, is_once=word == "ro")
    if reroll.is_once:
        reading = f"A die that shows {_described(test)} is rerolled once, and the new roll stands."
    else:
        reading = f"A die that shows {_described(test)} is rerolled until it shows something else."
    tokens.readings.append(reading)
    before = [modifier for modifier in earlier if isinstance(modifier, Reroll | Clamp)]
    # Rollers agree on r1r2, which rerolls both faces for as long as one shows.
    is_endless = all(isinstance(other, Reroll) and not other.is_once for other in [*before, reroll])
    if before and not is_endless:
        tokens.doubt(
            f"a die that {word} rolls again gets the modifiers before {word} too, on which rollers "
            "disagree; to reroll several faces at one time, give one condition, as in ro<=2"
        )
    return reroll


def _selection(tokens: Tokens, count: Node) -> Selection:
    token = tokens.pop()
    digits = tokens.take_number()
    if token.word == "d" and not digits:
        raise tokens.mistake("the number of dice to drop")
    if token.word == "k" and not digits and tokens.peek().word in RELATIONS:
        raise tokens.refusal(
            "there is no support for keeping the dice that pass a test; write kh1 to compare the "
            "highest, or cs to count them"
        )
    stated = whole(digits or "1", "the dice to keep or drop")
    if token.word == "d":
        _check_bare_drop(tokens, stated, count, is_apart=token.is_apart)
    is_drop = token.word.startswith("d")
    return Selection(stated, is_drop, keeps_highest=token.word not in ("kl", "dh"))


def _check_bare_drop(tokens: Tokens, dropped: int, count: Node, *, is_apart: bool) -> None:
    """Refuse 4d6 d4 and warn of 4d6 d1: a d without h or l may be meant as another die."""
    if isinstance(count, Constant) and dropped >= count.value:
        raise tokens.refusal(
            f"d{dropped} means to drop {dropped}, which drops every die, as there are only "
            f"{brief(count.value)}; to add a die, write +d{dropped}"
        )
    if is_apart or not isinstance(count, Constant):
        tokens.doubt(
            f"d{dropped} drops the lowest {dropped}; write dl{dropped} for that, or "
            f"+d{dropped} to add a die"
        )
