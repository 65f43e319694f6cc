"""Read a sympy expression by walking its tree. sympy's own numerics are never used."""

from functools import reduce

from exactdice import limits
from exactdice.arith.inputs import rational
from exactdice.arith.text import brief
from exactdice.arith.types import Expression
from exactdice.errors import DiceError
from exactdice.reals.exponentials import power
from exactdice.reals.forms import ONE, Form, atomic, number, total
from exactdice.reals.products import multiply
from exactdice.reals.vocabulary import CONSTANTS, FUNCTIONS, call

_CONSTANTS = {
    "Pi": "pi",
    "Exp1": "e",
    "GoldenRatio": "phi",
    "EulerGamma": "euler_gamma",
    "Catalan": "catalan",
}
_OPERATIONS = ("add", "mul", "pow", "erfc", "ceiling", *FUNCTIONS)


def from_sympy(expression: Expression, depth: int = 0, value: Form | None = None) -> Form:
    """Return the form of a sympy expression. Any symbol in it has this value, or is refused."""
    import sympy

    limits.NESTING.check(depth, "the nesting of the expression")
    kind = type(expression).__name__
    if expression.is_Rational or expression.is_Float:
        return number(rational(expression, "a number in the expression"))
    if kind in _CONSTANTS:
        return CONSTANTS[_CONSTANTS[kind]]
    if expression.is_Symbol and value is not None:
        return value
    if expression.is_Symbol:
        raise DiceError(f"a Real cannot hold the symbol {expression}; substitute a number first")
    if isinstance(expression, sympy.CRootOf) and expression.is_real:
        _, polynomial = expression.poly.clear_denoms(convert=True)
        coefficients = tuple(int(c) for c in reversed(polynomial.all_coeffs()))
        return atomic("root", (coefficients, expression.index))
    is_known = getattr(sympy, kind, None) is type(expression)  # not a user's Function("sin")
    if not is_known or kind.lower() not in _OPERATIONS:
        raise DiceError(f"a Real cannot be made from sympy's {kind}: {brief(expression)}")
    parts = []
    for argument in expression.args:
        parts.append(from_sympy(argument, depth + 1, value))
    return _applied(kind, parts)


def _applied(kind: str, parts: list[Form]) -> Form:
    """Return the value of a node of sympy's, whose class has this name."""
    match kind:
        case "Add":
            return total(parts)
        case "Mul":
            return reduce(multiply, parts)
        case "Pow":
            return power(*parts)
        case "erfc":
            return ONE - call("erf", parts)
        case "factorial":
            return call("gamma", [parts[0] + ONE])
        case "ceiling":
            return call("ceil", parts)
    return call(kind.lower(), parts)
