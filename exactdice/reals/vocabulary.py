"""The names of the grammar: its constants and its functions."""

from collections.abc import Callable

import gmpy2

from exactdice.arith.convert import to_ball
from exactdice.arith.precision import precision
from exactdice.errors import DiceError
from exactdice.reals.balls import enclose
from exactdice.reals.decide import (
    floor,
    guess_rational,
    simplified,
)
from exactdice.reals.exponentials import (
    HALF,
    PI,
    Function,
    absolute,
    acosh,
    asinh,
    atanh,
    cbrt,
    cosh,
    exp,
    log,
    sinh,
    tanh,
)
from exactdice.reals.forms import ONE, ZERO, Form, atomic, number
from exactdice.reals.products import (
    DivisionByZero,
    divide,
    sqrt,
)
from exactdice.reals.special import binomial, erf, factorial, gamma, zeta
from exactdice.reals.trigonometry import acos, asin, atan, cos, sin, tan


def _reciprocal_of(function: Function) -> Function:
    """Return x -> 1 / function(x)."""
    return lambda x: divide(ONE, function(x))


def _of_reciprocal(function: Function) -> Function:
    """Return x -> function(1 / x)."""
    return lambda x: function(simplified(divide(ONE, x)))


def _cot(x: Form) -> Form:
    return divide(cos(x), sin(x))


def _acot(x: Form) -> Form:
    if x == ZERO:
        return PI.scaled(HALF)
    return atan(simplified(divide(ONE, x)))


def _undoing(name: str, inverse: Function) -> Function:
    """Return the inverse of the named function, made so that acos(cos(1)) is exactly 1.

    It guesses a simple rational r from the result, and checks that the argument is name(r).
    These functions turn only at multiples of pi/2. So they take each value once on a ball that
    holds none, and if that ball holds both r and the result, the two are equal.
    """

    def undo(x: Form) -> Form:
        result = inverse(x)
        if x.is_algebraic:
            return result
        guess = guess_rational(result, 2**32)
        if guess is None or guess == 0 or FUNCTIONS[name](number(guess)) != x:
            return result
        with precision(128):
            both = enclose(result, 128).union(to_ball(guess))
            may_turn = (2 * both).sin().contains(0)
        if may_turn:
            return result
        return number(guess)

    return undo


CONSTANTS: dict[str, Form] = {
    "pi": PI,
    "π": PI,
    "e": atomic("exp", ONE),
    "phi": (ONE + atomic("integer", gmpy2.mpz(5), HALF)).scaled(HALF),
    "euler_gamma": atomic("euler"),
    "catalan": atomic("catalan"),
}

_INVERSES: dict[str, Function] = {
    "sin": asin,
    "cos": acos,
    "tan": atan,
    "cot": _acot,
    "sec": _of_reciprocal(acos),
    "csc": _of_reciprocal(asin),
    "sinh": asinh,
    "cosh": acosh,
    "tanh": atanh,
    "coth": _of_reciprocal(atanh),
    "sech": _of_reciprocal(acosh),
    "csch": _of_reciprocal(asinh),
}

FUNCTIONS: dict[str, Callable[..., Form]] = {
    "sqrt": sqrt,
    "cbrt": cbrt,
    "abs": absolute,
    "exp": exp,
    "log": log,
    "ln": log,
    "log2": lambda x: log(x, number(2)),
    "log10": lambda x: log(x, number(10)),
    "floor": lambda x: number(floor(x)),
    "ceil": lambda x: number(-floor(-x)),
    "factorial": factorial,
    "binomial": binomial,
    "sin": sin,
    "cos": cos,
    "tan": tan,
    "cot": _cot,
    "sec": _reciprocal_of(cos),
    "csc": _reciprocal_of(sin),
    "sinh": sinh,
    "cosh": cosh,
    "tanh": tanh,
    "coth": _reciprocal_of(tanh),
    "sech": _reciprocal_of(cosh),
    "csch": _reciprocal_of(sinh),
    "gamma": gamma,
    "zeta": zeta,
    "erf": erf,
}
for _name, _inverse in _INVERSES.items():
    FUNCTIONS[f"a{_name}"] = FUNCTIONS[f"arc{_name}"] = _undoing(_name, _inverse)


def call(name: str, arguments: list[Form]) -> Form:
    """Return the named function of the arguments."""
    most_arguments = 1
    if FUNCTIONS[name] in (log, binomial):
        most_arguments = 2
    if len(arguments) > most_arguments:
        raise DiceError(f"{name} was given {len(arguments)} arguments, which is too many")
    if name == "binomial" and len(arguments) < 2:
        raise DiceError("binomial needs two arguments, as in binomial(52, 5)")
    try:
        return FUNCTIONS[name](*map(simplified, arguments))
    except DivisionByZero:
        raise DiceError(f"{name} has a pole at this number") from None
