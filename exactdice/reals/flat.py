"""A form as plain lists, for pickles. Atoms come inner first, so nothing is deeply nested."""

from collections.abc import Hashable
from typing import Any, TypeAlias

from gmpy2 import mpq, mpz

from exactdice.reals.forms import Argument, Atom, Computed, Form
from exactdice.storing import name_of, named

# An atom's name, the kind of its argument, and the argument as plain data of that kind.
FlatAtom: TypeAlias = tuple[str, str, Any]


def flattened(form: Form) -> list[FlatAtom]:
    """Return a row for each atom, and at last a row with no name for the form."""
    places = {atom: place for place, atom in enumerate(form.atoms())}
    rows = [_flat_atom(atom.name, atom.argument, places) for atom in places]
    rows.append(_flat_atom("", form, places))
    return rows


def _flat_atom(name: str, argument: Argument, places: dict[Atom, int]) -> FlatAtom:
    if isinstance(argument, Form):
        terms = []
        for monomial, c in argument.terms.items():
            factors = [(places[atom], exponent) for atom, exponent in monomial]
            terms.append((c, factors))
        return name, "form", terms
    if isinstance(argument, Computed):
        exact_name = None
        if argument.exact is not None:
            exact_name = name_of(argument.exact)
        return name, "computed", (name_of(argument.ball), argument.arguments, exact_name)
    if isinstance(argument, mpz):
        return name, "integer", int(argument)
    return name, "plain", argument


def rebuilt(rows: list[FlatAtom]) -> Form:
    """Return the form that `flattened` wrote."""
    atoms: list[Atom] = []
    argument: Argument
    for name, kind, data in rows[:-1]:
        if kind == "form":
            argument = _rebuilt_form(data, atoms)
        elif kind == "computed":
            argument = _rebuilt_computed(*data)
        elif kind == "integer":
            argument = mpz(data)
        else:
            argument = data
        atoms.append(Atom(name, argument))
    _, _, terms = rows[-1]
    return _rebuilt_form(terms, atoms)


def _rebuilt_form(terms: list[tuple[mpq, list[tuple[int, mpq]]]], atoms: list[Atom]) -> Form:
    coefficients = {}
    for c, factors in terms:
        monomial = frozenset((atoms[place], exponent) for place, exponent in factors)
        coefficients[monomial] = mpq(c)
    return Form(coefficients)


def _rebuilt_computed(ball: str, arguments: tuple[Hashable, ...], exact: str | None) -> Computed:
    if exact is None:
        return Computed(named(ball), arguments)
    return Computed(named(ball), arguments, named(exact))
