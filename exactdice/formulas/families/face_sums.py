"""Sum a formula over a range of faces, by telescoping.

If F(f + 1) - F(f) is the term, the sum from a to b is F(b + 1) - F(a). F is looked for among the
polynomials in f times the powers and harmonic numbers of the term, by undetermined coefficients.
It is then verified like any other identity.
"""

import itertools

import sympy

from exactdice.arith.types import Expression
from exactdice.formulas.families.identities import NormalForm, is_defined, is_zero
from exactdice.formulas.families.inequalities import Conditions
from exactdice.formulas.families.reading import FACE, Move
from exactdice.formulas.families.symbolic import NotProved

_MOST_UNKNOWNS = 24


def sum_over_faces(term: Expression, move: Move, conditions: Conditions) -> Expression:
    """Return the sum of weight * term over the faces of a move, or raise NotProved."""
    if move.faces is None or not term.has(FACE):
        return move.total_weight() * term
    first, last = move.faces
    if first == last:
        return move.weight * term.xreplace({FACE: first})
    for shift in (0, -1):  # harmonic(n - f) may have no value one past the last face
        total = _antidifference(term, shift)
        if total is None or not is_defined(total, (*conditions, FACE - first, last + 1 - FACE)):
            continue
        gap = total.xreplace({FACE: FACE + 1}) - total - term
        if is_zero(gap, (*conditions, *move.conditions())):
            return move.weight * (total.xreplace({FACE: last + 1}) - total.xreplace({FACE: first}))
    raise NotProved(f"the sum of {term} over the faces f has no closed form that was found")


def _antidifference(term: Expression, shift: int) -> Expression | None:
    basis = [member.xreplace({FACE: FACE + shift}) for member in _basis(term)]
    if not 0 < len(basis) <= _MOST_UNKNOWNS:
        return None
    unknowns = [sympy.Dummy() for _ in basis]
    total = sympy.Add(*map(sympy.Mul, unknowns, basis))
    normal = NormalForm(total.xreplace({FACE: FACE + 1}) - total - term)
    equations = sympy.Poly(normal.top, FACE, *_with_face(normal)).coeffs()
    for values in sympy.linsolve(equations, unknowns):
        free = dict.fromkeys(unknowns, sympy.S.Zero)
        coefficients = [sympy.factor(value.xreplace(free)) for value in values]
        return sympy.Add(*map(sympy.Mul, coefficients, basis)).xreplace(normal.atoms)
    return None


def _with_face(normal: NormalForm) -> list[Expression]:
    return [symbol for symbol, atom in normal.atoms.items() if atom.has(FACE)]


def _basis(term: Expression) -> list[Expression]:
    """Return f**i times each product of atoms in the term, and times its lower relatives."""
    normal = NormalForm(term)
    symbols = _with_face(normal)
    _, below = normal.bottom.as_independent(*symbols, FACE, as_Add=False)
    if below.has(FACE):
        return []
    top = sympy.Poly(normal.top, FACE, *symbols)
    products: dict[Expression, None] = {}
    for _, *exponents in top.monoms():
        atoms = [normal.atoms[symbol] for symbol in symbols]
        for factors in itertools.product(*map(_relatives, atoms, exponents)):
            products[sympy.Mul(*factors) / below.xreplace(normal.atoms)] = None
    return [FACE**i * product for product in products for i in range(top.degree(FACE) + 2)]


def _relatives(atom: Expression, exponent: int) -> list[Expression]:
    """Return the power of an atom. A harmonic number also brings its lower powers and orders."""
    if exponent == 0 or not isinstance(atom, sympy.harmonic):
        return [atom**exponent]
    argument, *order = atom.args
    lower_orders = [sympy.harmonic(argument, k) for k in range(1, int(sympy.Mul(*order)))]
    return [atom**k for k in range(exponent + 1)] + lower_orders
