"""The normal form of a real number: a sum of rational multiples of products of atoms.

    x = sum of c * a1**e1 * ... * ak**ek,    with rational c and e

An atom is a number that the algebra does not look into, such as pi, 5 or sin(y). Equal terms cancel
here, before any rounding. So `pi - pi` is plainly 0, and 1 - 10^(-10^10) keeps its rational part
apart from its tiny one, which is how its nines are known at no cost.

Equal forms are equal numbers. The converse fails, as for sin(1)**2 + cos(1)**2 and 1.
"""

import threading
import weakref
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import NamedTuple, TypeAlias, TypeVar

from flint import arb
from gmpy2 import mpq, mpz

from exactdice import limits
from exactdice.arith.types import Integer, Ratio

T = TypeVar("T")

_FOLDED_DIGITS = 2_500_000  # a longer power of an integer stays a power


class Computed(NamedTuple):
    """A number that another layer encloses: ball(*arguments, bits).

    If exact(*arguments) returns a rational, that settles a tie; it may also raise LimitError. Both
    functions need a stored name, for pickles. No tie is suspected until a ball is within
    2**-tie_bits of it; pickles leave that hint out.
    """

    ball: Callable[..., arb]
    arguments: tuple[Hashable, ...]
    exact: Callable[..., object] | None = None
    tie_bits: int = 0


# The coefficients of an irreducible polynomial, lowest first, and the index of a real root.
RootIndex: TypeAlias = tuple[tuple[int, ...], int]
Argument: TypeAlias = "Form | mpz | mpq | RootIndex | Computed | None"


class Atom:
    """A number that the algebra does not look into. Equal atoms are one object.

    Its name says what its argument is:

        "integer"               an mpz above 1
        "cos_pi"                an mpq r, for cos(pi * r)
        "root"                  a RootIndex
        "computed"              a Computed
        "group"                 a Form that is kept whole
        a function of Arb       a Form; "zeta_tail" is zeta - 1
        a constant              None
    """

    __slots__ = ("__weakref__", "argument", "balls", "is_algebraic", "name")
    name: str
    argument: Argument
    is_algebraic: bool
    balls: dict[mpq, tuple[int, arb]]  # the best (bits, ball) so far, for each exponent

    def __new__(cls, name: str, argument: Argument = None) -> "Atom":
        with _INTERNING:
            atom = _ATOMS.get((name, argument))
            if atom is None:
                atom = super().__new__(cls)
                atom.name = name
                atom.argument = argument
                atom.balls = {}
                if isinstance(argument, Form):
                    atom.is_algebraic = name == "group" and argument.is_algebraic
                else:
                    atom.is_algebraic = name in ("integer", "cos_pi", "root")
                _ATOMS[name, argument] = atom  # last, so that an interrupt leaves no half of one
            return atom

    def inner_factors(self) -> Iterable["Factor"]:
        """Return the factors that the argument is made of."""
        if isinstance(self.argument, Form):
            return self.argument.factors()
        return ()

    def argument_of(self, name: str) -> "Form | None":
        """Return y, if the atom is name(y)."""
        if self.name == name and isinstance(self.argument, Form):
            return self.argument
        return None


_INTERNING = threading.RLock()
_ATOMS: weakref.WeakValueDictionary[tuple[str, Hashable], Atom] = weakref.WeakValueDictionary()

Factor = tuple[Atom, mpq]  # an atom to a power; a fractional power has a positive atom
Monomial = frozenset[Factor]
UNIT: Monomial = frozenset()


class Form:
    """A sum of terms: each monomial with its nonzero rational coefficient."""

    __slots__ = ("terms",)

    def __init__(self, terms: Mapping[Monomial, mpq]) -> None:
        self.terms = {monomial: c for monomial, c in terms.items() if c}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Form) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(frozenset(self.terms.items()))

    def __add__(self, other: "Form") -> "Form":
        return total((self, other))

    def __neg__(self) -> "Form":
        return self.scaled(-1)

    def __sub__(self, other: "Form") -> "Form":
        return self + -other

    def scaled(self, factor: Ratio) -> "Form":
        """Return the form times a rational."""
        return Form({monomial: _checked(c * factor) for monomial, c in self.terms.items()})

    @property
    def constant(self) -> mpq:
        """The rational part."""
        return self.terms.get(UNIT, mpq(0))

    @property
    def rest(self) -> "Form":
        """All but the rational part."""
        return Form({monomial: c for monomial, c in self.terms.items() if monomial})

    @property
    def is_rational(self) -> bool:
        """Whether there is nothing but the rational part."""
        return not any(self.terms)

    @property
    def is_algebraic(self) -> bool:
        """Whether the form is built of roots and of cosines of rational angles alone."""
        return all(atom.is_algebraic for atom, _ in self.factors())

    def factors(self) -> Iterator[Factor]:
        """Yield the factors of every term."""
        for monomial in self.terms:
            yield from monomial

    def sole_atom(self) -> Atom | None:
        """Return the atom that the form is, if it is just one."""
        if len(self.terms) != 1:
            return None
        [(monomial, c)] = self.terms.items()
        if c != 1:
            return None
        return _sole_atom(monomial)

    def argument_of(self, name: str) -> "Form | None":
        """Return y, if the form is name(y)."""
        atom = self.sole_atom()
        if atom is None:
            return None
        return atom.argument_of(name)

    def atoms(self) -> list[Atom]:
        """Return the atoms at every depth, each after those in its argument."""

        def inner_atoms(outer: Atom) -> list[Atom]:
            return [atom for atom, _ in outer.inner_factors()]

        return inner_first([atom for atom, _ in self.factors()], inner_atoms)


def _sole_atom(monomial: Monomial) -> Atom | None:
    if len(monomial) == 1:
        [(atom, exponent)] = monomial
        if exponent == 1:
            return atom
    return None


def inner_first(roots: Iterable[T], inner: Callable[[T], Iterable[T]]) -> list[T]:
    """Return all that the roots lead to, each once and after its inner parts, with no recursion."""
    order: dict[T, None] = {}
    stack = [(root, False) for root in roots]
    while stack:
        node, is_ready = stack.pop()
        if is_ready:
            order[node] = None
        elif node not in order:
            stack.append((node, True))
            stack.extend((part, False) for part in inner(node))
    return list(order)


def number(value: Ratio) -> Form:
    """Return the form of a rational."""
    return Form({UNIT: mpq(value)})


def atomic(name: str, argument: Argument = None, exponent: Ratio = 1) -> Form:
    """Return the form of one atom to a power."""
    return product(mpq(1), [(Atom(name, argument), mpq(exponent))])


def total(forms: Iterable[Form]) -> Form:
    """Return the sum."""
    terms: dict[Monomial, mpq] = {}
    for form in forms:
        for monomial, c in form.terms.items():
            if monomial in terms:
                terms[monomial] = _checked(terms[monomial] + c)
            else:
                terms[monomial] = c
    return Form(terms)


def product(coefficient: mpq, factors: Iterable[Factor]) -> Form:
    """Return coefficient times the factors, with whole powers of integers multiplied out."""
    exponents: dict[Atom, mpq] = {}
    for atom, exponent in factors:
        exponents[atom] = exponents.get(atom, 0) + exponent
    for atom, exponent in exponents.items():
        whole = exponent.numerator // exponent.denominator
        limits.EXPONENT.check(whole.num_digits(), "an exponent")
        if isinstance(atom.argument, mpz) and is_foldable(atom.argument, whole):
            coefficient = _checked(coefficient * mpq(atom.argument) ** whole)
            exponents[atom] -= whole
    monomial = frozenset((atom, exponent) for atom, exponent in exponents.items() if exponent)
    sole = _sole_atom(monomial)
    if sole is not None:
        group = sole.argument_of("group")
        if group is not None:
            return group.scaled(coefficient)
    return Form({monomial: coefficient})


def is_foldable(base: Integer, exponent: Integer) -> bool:
    """Tell whether base**exponent is short enough to write out."""
    return limits.digits_in_power(base, abs(int(exponent))) <= _FOLDED_DIGITS


def height(value: mpz | mpq) -> int:
    """Return the bits of the longer of numerator and denominator."""
    return int(max(value.numerator.bit_length(), value.denominator.bit_length()))


def _checked(value: mpq) -> mpq:
    limits.FRACTION.check(limits.digits_in_bits(height(value)), "an exact number")
    return value


ZERO = number(0)
ONE = number(1)
