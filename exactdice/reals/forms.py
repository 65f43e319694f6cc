"""The normal form of a real number: a sum of rational multiples of products of atoms.

Equal terms cancel here, before any rounding. So `pi - pi` is plainly 0, and 1 - 10^(-10^10) keeps
its rational part apart from its tiny one, which is how its nines are known at no cost.
"""

import threading
import weakref
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

from flint import arb
from gmpy2 import mpq, mpz

from exactdice import limits
from exactdice.arith.types import Exact

T = TypeVar("T")

_FOLDED_DIGITS = 2_500_000  # a longer power of an integer stays a power


class Computed(NamedTuple):
    """A number that another layer encloses: ball(*arguments, bits).

    If it is rational, exact(*arguments) settles a tie, or raises LimitError. Both functions need
    a stored name, for pickles.
    """

    ball: Callable[..., arb]
    arguments: tuple[Hashable, ...]
    exact: Callable[..., Exact] | None = None


class Atom:
    """A number that the algebra does not look into. Equal atoms are one object.

    By `name`, the argument is: "integer", an mpz above 1; "group", a Form that is kept whole;
    "cos_pi", a rational multiple of pi; "root", the coefficients of an irreducible polynomial and
    the index of a real root; "computed", a Computed; a constant, None; a function of Arb, a Form.
    """

    __slots__ = ("__weakref__", "argument", "balls", "is_algebraic", "name")
    name: str
    argument: Any
    is_algebraic: bool
    balls: dict[mpq, tuple[int, arb]]  # the best (bits, ball) so far, for each exponent

    def __new__(cls, name: str, argument: Hashable = None) -> "Atom":
        with _INTERNING:
            atom = _ATOMS.get((name, argument))
            if atom is None:
                atom = super().__new__(cls)
                atom.name, atom.argument, atom.balls = name, argument, {}
                atom.is_algebraic = name in ("integer", "cos_pi", "root") or (
                    name == "group" and atom.argument.is_algebraic
                )
                _ATOMS[name, argument] = atom  # last, so that an interrupt leaves no half of one
            return atom

    def inner_factors(self) -> Iterable["Factor"]:
        """Return the factors that the argument is made of."""
        return self.argument.factors() if isinstance(self.argument, Form) else ()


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

    def scaled(self, factor: Exact) -> "Form":
        """Return the form times a rational."""
        return Form({monomial: _held(c * factor) for monomial, c in self.terms.items()})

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
        match list(self.terms.items()), list(self.factors()):
            case [(_, 1)], [(atom, 1)]:
                return atom
        return None

    def atoms(self) -> list[Atom]:
        """Return the atoms at every depth, each after those in its argument."""
        return inner_first(
            (atom for atom, _ in self.factors()),
            lambda outer: (atom for atom, _ in outer.inner_factors()),
        )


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


def number(value: Exact) -> Form:
    """Return the form of a rational."""
    return Form({UNIT: mpq(value)})


def atomic(name: str, argument: Hashable = None, exponent: Exact = 1) -> Form:
    """Return the form of one atom to a power."""
    return product(mpq(1), [(Atom(name, argument), mpq(exponent))])


def total(forms: Iterable[Form]) -> Form:
    """Return the sum."""
    terms: dict[Monomial, mpq] = {}
    for form in forms:
        for monomial, c in form.terms.items():
            terms[monomial] = _held(terms[monomial] + c) if monomial in terms else c
    return Form(terms)


def product(coefficient: mpq, factors: Iterable[Factor]) -> Form:
    """Return coefficient times the factors, with whole powers of integers multiplied out."""
    exponents: dict[Atom, mpq] = {}
    for atom, exponent in factors:
        exponents[atom] = exponents.get(atom, 0) + exponent
    for atom, exponent in exponents.items():
        whole = exponent.numerator // exponent.denominator
        limits.EXPONENT.check(whole.num_digits(), "an exponent")
        if atom.name == "integer" and is_foldable(atom.argument, whole):
            coefficient = _held(coefficient * mpq(atom.argument) ** whole)
            exponents[atom] -= whole
    monomial = frozenset(factor for factor in exponents.items() if factor[1])
    match list(monomial):
        case [(atom, 1)] if atom.name == "group":
            opened: Form = atom.argument.scaled(coefficient)
            return opened
    return Form({monomial: coefficient})


def is_foldable(base: mpz, exponent: mpz) -> bool:
    """Tell whether base**exponent is short enough to write out."""
    return limits.digits_in_power(base, abs(exponent)) <= _FOLDED_DIGITS


def height(value: mpq) -> int:
    """Return the bits of the longer of numerator and denominator."""
    return int(max(value.numerator.bit_length(), value.denominator.bit_length()))


def _held(value: mpq) -> mpq:
    limits.FRACTION.check(height(value) * 3 // 10, "an exact number")
    return value


ZERO, ONE = number(0), number(1)
