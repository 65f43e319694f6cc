"""A form as plain lists, for pickles. Atoms come inner first, so nothing is deeply nested."""

from typing import Any

from gmpy2 import mpq, mpz

from exactdice.reals.forms import Atom, Computed, Form
from exactdice.storing import name_of, named


def flattened(form: Form) -> list[tuple[str, str, Any]]:
    """Return (name, kind of argument, argument) for each atom, and at last for the form."""
    places = {atom: place for place, atom in enumerate(form.atoms())}

    def flat(argument: Any) -> tuple[str, Any]:
        if isinstance(argument, Form):
            terms = argument.terms.items()
            return "form", [(c, [(places[a], e) for a, e in monomial]) for monomial, c in terms]
        if isinstance(argument, Computed):
            ball, arguments, exact = argument
            return "computed", (name_of(ball), arguments, exact and name_of(exact))
        return ("integer", int(argument)) if isinstance(argument, mpz) else ("plain", argument)

    return [*((atom.name, *flat(atom.argument)) for atom in places), ("", *flat(form))]


def rebuilt(rows: list[tuple[str, str, Any]]) -> Form:
    """Return the form that `flattened` wrote."""
    atoms: list[Atom] = []
    argument: Any = None
    for name, kind, data in rows:
        if kind == "form":
            argument = Form({frozenset((atoms[k], e) for k, e in m): mpq(c) for c, m in data})
        elif kind == "computed":
            argument = Computed(named(data[0]), data[1], data[2] and named(data[2]))
        else:
            argument = mpz(data) if kind == "integer" else data
        if name:
            atoms.append(Atom(name, argument))
    form: Form = argument
    return form
