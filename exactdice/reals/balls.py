"""Enclose a form in a ball: interval arithmetic with a midpoint and a radius, by Arb.

Each operation of Arb returns a ball that holds the result for every point of its operands. So, by
induction from the innermost atoms outward, the last ball holds the number, whatever the precision.
More bits only make it tighter. Each atom keeps the best ball so far for each of its powers.
"""

from flint import arb, fmpz
from gmpy2 import mpq, mpz

from exactdice import limits
from exactdice.arith.convert import to_ball, to_fmpq
from exactdice.arith.precision import precision
from exactdice.arith.roots import real_root
from exactdice.arith.types import Integer
from exactdice.reals import constants
from exactdice.reals.forms import ONE, Atom, Computed, Factor, Form, inner_first, number

_SERIES_DENOMINATOR = 2**64  # below this, gamma of a fraction has a fast series of its own
_LARGEST_ROOT = 2**16  # a root of a higher index is taken as a general power
_UNLIMITED = ("integer", "group", "computed", "cos_pi", "pi", "zeta_tail")


def enclose(form: Form, bits: int, scale: Integer = 1) -> arb:
    """Return a ball around scale * form, worked out with this many bits; it may be infinite."""

    def is_known(factor: Factor) -> bool:
        atom, exponent = factor
        known_bits, _ = atom.balls.get(exponent, (0, None))
        return known_bits >= bits

    def needed(factor: Factor) -> list[Factor]:
        if is_known(factor):
            return []
        atom, _ = factor
        return [_stored(inner) for inner in atom.inner_factors()]

    with precision(bits):
        order = inner_first(map(_stored, form.factors()), needed)
        for factor in order:  # refuse before the quick parts have taken their time
            if not is_known(factor):
                _check_digits(factor, bits)
        for factor in order:
            if not is_known(factor):
                atom, exponent = factor
                atom.balls[exponent] = bits, _power_ball(atom, exponent, bits)
        sole = form.sole_atom()
        if scale == 1 and sole is not None:
            _, ball = sole.balls[mpq(1)]
            return ball  # as it is, since a product by 1 would widen it
        return _sum_ball(form, scale)


def _check_digits(factor: Factor, bits: int) -> None:
    """Raise LimitError if so many bits of the factor would take more than a few minutes."""
    atom, exponent = factor
    if atom.name in _UNLIMITED:
        return
    if atom.argument_of("exp") == ONE and exponent == 1:  # e is as quick as pi
        return
    if isinstance(atom.argument, tuple) and not isinstance(atom.argument, Computed):
        coefficients, _ = atom.argument
        digits = limits.digits_in_bits(len(coefficients) * bits)
        limits.POLYNOMIAL.check(digits, "this algebraic number")
    else:
        digits = limits.digits_in_bits(bits)
        _function_limit(atom).check(digits, f"this value of {atom.name}", "ask for fewer digits")


def _function_limit(atom: Atom) -> limits.Limit:
    """Return the limit on the digits of a function's value. It depends on the method Arb has."""
    match atom.name, atom.argument:
        case "gamma", Form() as x if _has_gamma_series(x):
            return limits.SERIES
        case "gamma", _:
            return limits.GAMMA
        case "zeta", x if x != number(3):  # Apéry's constant has a fast series
            return limits.ZETA
        case (("euler" | "erf" | "erfc"), _):
            return limits.SERIES
    return limits.FUNCTION


def _has_gamma_series(x: Form) -> bool:
    return x.is_rational and x.constant.denominator < _SERIES_DENOMINATOR


def _stored(factor: Factor) -> Factor:
    """Return the power whose ball is kept. Dividing by it saves inverting it first.

    An exponential keeps its sign, except in 1/e: Arb has e in half the time of exp(-1).
    """
    atom, exponent = factor
    if atom.name == "exp" and not (exponent == -1 and atom.argument == ONE):
        return factor
    return atom, abs(exponent)


def _sum_ball(form: Form, scale: Integer = 1) -> arb:
    """Return a ball around scale * form, from the balls that its atoms keep."""
    total = arb(0)
    for monomial, c in form.terms.items():
        term = to_ball(c * scale)
        for atom, exponent in monomial:
            _, stored_exponent = _stored((atom, exponent))
            _, ball = atom.balls[stored_exponent]
            if stored_exponent == exponent:
                term *= ball
            else:
                term /= ball
        total += term
    return total


def _power_ball(atom: Atom, exponent: mpq, bits: int) -> arb:
    logarithm = atom.argument_of("exp")
    if logarithm is not None:
        return constants.exp(_sum_ball(logarithm) * to_ball(exponent), bits)
    base = _atom_ball(atom, bits)
    if exponent == 1:
        return base
    if exponent.denominator == 1 and base.contains(0):
        return arb(0, base.abs_upper() ** fmpz(int(exponent)))  # Arb's own power gives nan here
    if exponent.denominator > _LARGEST_ROOT:
        return base ** to_ball(exponent)
    if exponent.denominator > 1:
        base = base.root(int(exponent.denominator))
    return base ** fmpz(int(exponent.numerator))


def _atom_ball(atom: Atom, bits: int) -> arb:
    argument = atom.argument
    if argument is None:
        return constants.named(atom.name, bits)
    if isinstance(argument, Form):
        return _function_ball(atom.name, argument)
    if isinstance(argument, Computed):
        return argument.ball(*argument.arguments, bits)
    if isinstance(argument, mpz):
        return to_ball(argument)
    if isinstance(argument, mpq):
        return arb.cos_pi_fmpq(to_fmpq(argument))
    coefficients, index = argument
    return real_root(coefficients, index, bits)


def _function_ball(name: str, x: Form) -> arb:
    if name == "gamma" and _has_gamma_series(x):
        return arb.gamma_fmpq(to_fmpq(x.constant))
    ball = _sum_ball(x)
    if name == "group":
        return ball
    if name == "zeta_tail":
        return ball.zeta(2)  # Hurwitz's zeta, whose sum starts at 2
    value: arb = getattr(ball, name)()
    return value
