"""The arithmetic of dice notation, read by recursive descent.

    total   = sum (("<" | "<=" | "=" | ">=" | ">") sum)?
    sum     = product (("+" | "-") product)*
    product = signed (("*" | "x" | "/" | "//") signed)*
    signed  = ("+" | "-") signed | function | "adv" | "dis" | count | count? dice
    function = ("max" | "min") "(" total ("," total)* ")" | ("floor" | "ceil" | "abs") "(" total ")"
    count   = number | "(" total ")" | "[[" total "]]"

`dice_parser` has the rule for dice.
"""

from exactdice import limits
from exactdice.arith.text import brief
from exactdice.die.arithmetic import RELATIONS
from exactdice.die.notation import dice_parser
from exactdice.die.notation.dice_parser import IN_WORDS, amount_of
from exactdice.die.notation.syntax import (
    Amount,
    Bracket,
    Comparison,
    Constant,
    Dice,
    Explosion,
    Function,
    Node,
    Product,
    Selection,
    Successes,
    Sum,
    Test,
)
from exactdice.die.notation.tokens import Tokens
from exactdice.die.weight_table import Face, Uniform, Weights, numeric

_ONE = Constant(1)


def parse(tokens: Tokens) -> Node:
    """Return the tree of all the words."""
    return _Parser(tokens).whole()


class _Parser:
    """A method for each rule of the grammar."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._depth = 0
        self._has_dice = False

    def whole(self) -> Node:
        node = self._total()
        if self._tokens.peek().word:
            raise self._tokens.mistake("one of + - * /")
        if self._tokens.has_wrapping and not self._has_dice:
            raise self._tokens.refusal(
                "no die is rolled. What follows # is a comment, so there is no support for "
                "repeated rolls such as 3#d20; and write d20 for a die with 20 sides"
            )
        return node

    def _total(self) -> Node:
        left = self._sum()
        relation = self._tokens.take(*RELATIONS)
        if not relation:
            return left
        right = self._sum()
        if self._tokens.peek().word in RELATIONS:
            raise self._tokens.refusal(
                "one comparison follows another; put each in brackets, as in (d20>=15)+(d20>=15)"
            )
        return _compared(self._tokens, relation, left, right)

    def _sum(self) -> Node:
        terms = [self._product()]
        while sign := self._tokens.take("+", "-"):
            terms.append(_with_sign(sign, self._product()))
        if len(terms) == 1:
            return terms[0]
        return Sum(tuple(terms))

    def _product(self) -> Node:
        first = self._signed()
        others = []
        while sign := self._tokens.take("*", "x", "/", "//"):
            if sign == "x":
                self._tokens.readings.append("x multiplies.")
                sign = "*"
            elif sign == "/":
                self._tokens.readings.append("/ divides exactly; // would round down.")
            others.append((sign, self._signed()))
        if not others:
            return first
        return Product(first, tuple(others))

    def _signed(self) -> Node:
        tokens = self._tokens
        self._depth += 1
        limits.NESTING.check(2 * self._depth, "the nesting of the notation")
        node: Node
        if sign := tokens.take("+", "-"):
            node = _with_sign(sign, self._signed())
        elif name := tokens.take("max", "min"):
            node = Function(name, self._arguments(","))
            if len(node.arguments) == 1 and isinstance(node.arguments[0], Dice):
                tokens.doubt(
                    f"{name} of one roll is just its total; kh1 and kl1 keep one of several dice"
                )
        elif name := tokens.take("floor", "ceil", "abs"):
            node = Function(name, self._arguments())
        elif name := tokens.take("adv", "dis"):
            self._has_dice = True
            better = Selection(1, is_drop=False, keeps_highest=name == "adv")
            node = Dice(Constant(2), Uniform(range(1, 21)), (better,))
        elif tokens.peek().is_number:
            self._doubt_count()
            node = self._dice(Constant(amount_of(tokens.take_number())))
        elif tokens.peek().word == "(":
            [inner] = self._arguments()
            node = self._dice(Bracket(inner))
        elif tokens.take("[["):
            inner = self._total()
            if not tokens.take("]]"):
                raise tokens.mistake("]] to close the open brackets")
            node = self._dice(Bracket(inner))
        elif tokens.peek().word == "d":
            node = self._dice(_ONE)
        else:
            raise tokens.mistake("a number or a die")
        self._depth -= 1
        return node

    def _arguments(self, *separators: str) -> tuple[Node, ...]:
        if not self._tokens.take("("):
            raise self._tokens.mistake("(")
        parts = [self._total()]
        while self._tokens.take(*separators):
            parts.append(self._total())
        if not self._tokens.take(")"):
            raise self._tokens.mistake(" or ".join([*separators, ") to close the open bracket"]))
        return tuple(parts)

    def _dice(self, count: Node) -> Node:
        """Read the dice after a count, if any follow."""
        if not self._tokens.take("d"):
            return count
        self._has_dice = True
        return dice_parser.dice(self._tokens, count)

    def _doubt_count(self) -> None:
        """Warn of 2d6+3 d4, in which the spaces suggest a bonus and then another die."""
        count, letter, sides = map(self._tokens.peek, range(3))
        is_bonus = self._has_dice and not count.is_apart
        is_own_die = letter.word == "d" and letter.is_apart and not sides.is_apart
        if is_bonus and is_own_die:
            self._tokens.doubt(
                f"{count.word} is read as the number of the dice after it; leave out the space "
                "for that, or put + between them to add another die"
            )


def _with_sign(sign: str, node: Node) -> Node:
    if sign == "+":
        return node
    if isinstance(node, Constant):
        return Constant(-node.value)
    return Function("-", (node,))


def _compared(tokens: Tokens, relation: str, left: Node, right: Node) -> Node:
    """Return a comparison of totals, unless it is one of several plain dice with a face."""
    bound = _leading_number(right)
    if isinstance(left, Dice) and bound is not None:
        test = Test(relation, bound)
        is_single_test = isinstance(right, Constant) and not left.modifiers
        if _divides(left.die, test) and is_single_test and left.number != _ONE:
            _say_successes(tokens, test)
            return left._replace(modifiers=(Successes(test),))
        if _divides(left.die, test):
            _doubt_totals(tokens, left, test)
    tokens.readings.append(
        f"{relation} compares totals: the result is 1 if the first is {IN_WORDS[relation]} the "
        "second, and else 0."
    )
    return Comparison(relation, left, right)


def _leading_number(node: Node) -> Amount | None:
    """Return the number with which a total starts, if it does."""
    match node:
        case Constant(value):
            return value
        case Sum([first, *_]) | Product(first) | Bracket(first):
            return _leading_number(first)
    return None


def _divides(die: Weights, test: Test) -> bool:
    """Tell whether some faces pass the test, and some fail."""
    if isinstance(die, Uniform):  # it may be too long to list, and these faces tell as much
        faces: list[Face] = [die.faces[0], die.faces[-1]]
        if test.bound in die:
            faces.append(test.bound)
    else:
        faces = list(numeric(die))
    return len({test.passes(face) for face in faces}) == 2


def _say_successes(tokens: Tokens, test: Test) -> None:
    written = f"{test.relation}{brief(test.bound)}"
    tokens.doubt(
        f"{written} counts the dice that pass; write cs{written} for that, or put the dice in "
        "brackets to compare their total"
    )
    dice_parser.say_successes(tokens, "", test)


def _doubt_totals(tokens: Tokens, dice: Dice, test: Test) -> None:
    """Warn where many rollers would test each die."""
    written = f"{test.relation}{brief(test.bound)}"
    kinds = set(map(type, dice.modifiers))
    if dice.modifiers and isinstance(dice.modifiers[-1], Explosion):
        tokens.doubt(
            f"{written} compares the total, but many rollers explode on those faces, for which "
            f"there is no support; put the dice in brackets for the total, or write cs{written} "
            "to count the dice that pass"
        )
    elif dice.number != _ONE and not kinds & {Selection, Successes}:
        tokens.doubt(
            "the totals are compared, but many rollers count the dice that pass; put the dice in "
            f"brackets for the one, or write cs{written} for the other"
        )
