"""Weights with symbols on the command line, as in H:p,T:1-p.

A symbol is one letter, with digits after it if need be. So a mistyped word stays an error. Python's
parser reads the arithmetic, and nothing is run.
"""

import ast
import math
import operator
import re
from collections.abc import Callable

from exactdice import limits
from exactdice.arith.convert import to_sympy
from exactdice.arith.inputs import rational, whole
from exactdice.arith.text import brief
from exactdice.arith.types import Expression
from exactdice.die import is_notation
from exactdice.errors import DiceError

_SYMBOL = re.compile(r"(?<![A-Za-z_])(?![eE](?![A-Za-z]))[A-Za-z][0-9]*(?![A-Za-z_])")
_IMPLIED_PRODUCT = re.compile(
    r"(?<=[0-9)])\s*(?=\(|[A-DF-Za-df-z](?![0-9]))|(?<=[A-Za-z])\s*(?=\()"
)
_POWER = limits.Limit(100, "factors")
_OPERATORS: dict[type[ast.operator], Callable[[Expression, Expression], Expression]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}


def read_weight(text: str) -> Expression | str:
    """Return a weight with symbols as a formula. Any other stays text, for Die to read."""
    if not _SYMBOL.search(text) or is_notation(text) or "#" in text:
        return text
    limits.NESTING.check(len(text), "a weight with symbols")
    source = _IMPLIED_PRODUCT.sub("*", text).replace("^", "**").replace("\N{MINUS SIGN}", "-")
    try:
        formula = _formula(ast.parse(source, mode="eval").body, source, 1)
    except (SyntaxError, _NoFormula):
        raise DiceError(
            f"cannot read the weight {brief(text)}: with symbols, it may have fractions, single "
            "letters other than e, + - * / and whole powers, as in (1-p)^2"
        ) from None
    symbols = len(formula.free_symbols)
    limits.DEGREE.check(math.comb(_degree(formula) + symbols, symbols), "a weight with symbols")
    return formula


def _degree(formula: Expression) -> int:
    """Estimate the degree, without multiplying out."""
    if not formula.free_symbols:
        return 0
    if formula.is_Pow:
        base, exponent = formula.as_base_exp()
        return _degree(base) * abs(int(exponent))
    if formula.is_Mul:
        return sum(map(_degree, formula.args))
    return max(map(_degree, formula.args), default=1)


class _NoFormula(Exception):
    """The text is Python, but no rational function."""


def _formula(node: ast.expr, source: str, power: int) -> Expression:
    """Return the value of a node, which stands inside powers that multiply to `power`."""
    import sympy

    match node:
        case ast.Name(id=name) if _SYMBOL.fullmatch(name):
            return sympy.Symbol(name)
        case ast.Constant(value=int() | float()):
            return to_sympy(rational(ast.get_source_segment(source, node), "a weight"))
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_formula(operand, source, power)
        case ast.BinOp(left=left, op=ast.Pow(), right=ast.Constant(value=int() as exponent)):
            power *= max(1, whole(exponent, "a power"))
            _POWER.check(power, "a power in a weight")
            return _formula(left, source, power) ** exponent
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
            combine = _OPERATORS[type(sign)]
            return combine(_formula(left, source, power), _formula(right, source, power))
    raise _NoFormula
