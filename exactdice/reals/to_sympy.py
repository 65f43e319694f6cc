"""Write a form as a sympy expression."""

import sympy

from exactdice.arith.convert import to_sympy
from exactdice.arith.types import Exact
from exactdice.errors import DiceError
from exactdice.reals.forms import Atom, Form

_CONSTANTS = {"pi": sympy.pi, "euler": sympy.EulerGamma, "catalan": sympy.Catalan}


def as_expression(form: Form) -> Exact:
    """Return the form exactly."""
    known: dict[Atom, Exact] = {}

    def written(part: Form) -> Exact:
        terms = (
            sympy.Mul(to_sympy(c), *(known[atom] ** to_sympy(e) for atom, e in monomial))
            for monomial, c in part.terms.items()
        )
        return sympy.Add(*terms)

    for atom in form.atoms():
        inner = atom.argument
        known[atom] = _applied(atom.name, written(inner) if isinstance(inner, Form) else inner)
    return written(form)


def _applied(name: str, argument: Exact) -> Exact:
    match name:
        case "integer" | "group":
            return to_sympy(argument)
        case "cos_pi":
            return sympy.cos(sympy.pi * to_sympy(argument))
        case "zeta_tail":
            return sympy.zeta(argument) - 1
        case "root":
            coefficients, index = argument
            return sympy.CRootOf(sympy.Poly(coefficients[::-1], sympy.Symbol("x")), index)
        case "computed":
            raise DiceError("this Real is known by its digits alone, so it has no formula")
    return _CONSTANTS[name] if name in _CONSTANTS else getattr(sympy, name)(argument)
