"""Enclose a form in one of Arb's balls. Each operation of Arb bounds its own error."""

from typing import cast

from flint import arb, fmpz
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.convert import to_ball, to_fmpq
from exactdice.arith.precision import precision
from exactdice.arith.roots import real_root
from exactdice.reals import constants
from exactdice.reals.forms import ONE, Atom, Factor, Form, inner_first

# Past these, a function would take more than a few minutes. The others have limits.FUNCTION.
_SLOW = {
    "gamma": limits.GAMMA,
    "zeta": limits.ZETA,
    **dict.fromkeys(["euler", "erf", "erfc"], limits.SERIES),
}
_QUICK = ("integer", "group", "computed", "cos_pi", "pi", "root", "zeta_tail")


def enclose(form: Form, bits: int, scale: int = 1) -> arb:
    """Return a ball around scale * form, worked out with this many bits; it may be infinite."""

    def is_known(factor: Factor) -> bool:
        return factor[0].balls.get(factor[1], (0,))[0] >= bits

    def needed(factor: Factor) -> list[Factor]:
        return [] if is_known(factor) else list(map(_stored, factor[0].inner_factors()))

    with precision(bits):
        order = list(inner_first(map(_stored, form.factors()), needed))
        for atom, exponent in order:  # refuse before the quick parts have taken their time
            is_e = atom.name == "exp" and atom.argument == ONE and exponent == 1
            if atom.name not in _QUICK and not (is_e or is_known((atom, exponent))):
                _check_work(atom.name, bits, limits.FUNCTION)
        for atom, exponent in order:
            if not is_known((atom, exponent)):
                atom.balls[exponent] = bits, _factor(atom, exponent, bits)
        if scale == 1 and (sole := form.sole_atom()) is not None:
            return sole.balls[mpq(1)][1]  # as it is, since a product by 1 would widen it
        return _sum(form, scale)


def _stored(factor: Factor) -> Factor:
    """Return the power whose ball is kept. Dividing by it saves inverting it first.

    An exponential keeps its sign, except in 1/e: Arb has e in half the time of exp(-1).
    """
    atom, exponent = factor
    is_direct = atom.name == "exp" and not (exponent == -1 and atom.argument == ONE)
    return factor if is_direct else (atom, abs(exponent))


def _sum(form: Form, scale: int = 1) -> arb:
    total = arb(0)
    for monomial, c in form.terms.items():
        term = to_ball(c * scale)
        for factor in monomial:
            atom, exponent = _stored(factor)
            ball = atom.balls[exponent][1]
            term = term * ball if exponent == factor[1] else term / ball
        total += term
    return total


def _factor(atom: Atom, exponent: mpq, bits: int) -> arb:
    if atom.name == "exp":
        return constants.exp(_sum(atom.argument) * to_ball(exponent), bits)
    base = _atom(atom, bits)
    if exponent == 1:
        return base
    if exponent.denominator == 1 and base.contains(0):
        return arb(0, base.abs_upper() ** fmpz(int(exponent)))  # Arb's own power gives nan here
    if exponent.denominator > 2**16:
        return base ** to_ball(exponent)
    if exponent.denominator > 1:
        base = base.root(int(exponent.denominator))
    return base ** fmpz(int(exponent.numerator))


def _atom(atom: Atom, bits: int) -> arb:
    match atom.name:
        case "integer":
            return to_ball(atom.argument)
        case "group":
            return _sum(atom.argument)
        case "computed":
            return cast(arb, atom.argument.ball(*atom.argument.arguments, bits))
        case "cos_pi":
            return arb.cos_pi_fmpq(to_fmpq(atom.argument))
        case "pi":
            return constants.pi(bits)
        case "root":
            coefficients, index = atom.argument
            limits.POLYNOMIAL.check(len(coefficients) * bits * 3 // 10, "this algebraic number")
            return real_root(coefficients, index, bits)
        case "euler" | "catalan":
            _check_work(atom.name, bits)
            return arb.const_euler() if atom.name == "euler" else arb.const_catalan()
        case "zeta_tail":
            return _sum(atom.argument).zeta(2)
        case "gamma" if atom.argument.is_rational and atom.argument.constant.denominator < 2**64:
            _check_work("gamma", bits, limits.SERIES)
            return arb.gamma_fmpq(to_fmpq(atom.argument.constant))
    argument = _sum(atom.argument)
    _check_work(atom.name, bits, limits.FUNCTION if atom.name == "zeta" and argument == 3 else None)
    return cast(arb, getattr(argument, atom.name)())


def _check_work(name: str, bits: int, limit: limits.Limit | None = None) -> None:
    limit = limit or _SLOW.get(name, limits.FUNCTION)
    limit.check(bits * 3 // 10, f"this value of {name}", "ask for fewer digits")
