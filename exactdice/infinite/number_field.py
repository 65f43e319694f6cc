"""The factor of a polynomial that has its roots inside the unit circle, exactly.

Its coefficients are symmetric in those roots, but not in all of them, so they are irrational. They
lie in one number field, which Lagrange's resolvent finds.

Scale the roots to algebraic integers. For each set S of as many roots as lie inside, let e(S) be
the coefficients of their monic polynomial, and t(S) a mix of those. The resolvent

    M(x) = the product of x - t(S),    and    E(x) = the sum of e(S) M(x) / (x - t(S)),

are symmetric in all the roots. So their coefficients are whole numbers, which balls pin down. If t
tells the inner set apart from every other, then e(inner) = E(t) / M'(t) at t = t(inner).
"""

import itertools
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from flint import acb, acb_poly, arb, fmpq, fmpq_poly, fmpz, fmpz_poly

from exactdice.arith.precision import doublings, precision
from exactdice.arith.roots import complex_roots
from exactdice.arith.sums import balanced
from exactdice.reals import Real, root_within


class Algebraic:
    """An element of a number field: a polynomial in a root, modulo its minimal polynomial."""

    __slots__ = ("modulus", "value")

    def __init__(self, value: fmpq_poly, modulus: fmpq_poly) -> None:
        self.value = value % modulus
        self.modulus = modulus

    def __add__(self, other: "Algebraic") -> "Algebraic":
        return Algebraic(self.value + other.value, self.modulus)

    def __sub__(self, other: "Algebraic") -> "Algebraic":
        return Algebraic(self.value - other.value, self.modulus)

    def __mul__(self, other: "Algebraic | fmpq | fmpz | int") -> "Algebraic":
        if isinstance(other, Algebraic):
            return Algebraic(self.value * other.value, self.modulus)
        return Algebraic(self.value * other, self.modulus)

    def __truediv__(self, other: "Algebraic") -> "Algebraic":
        _, inverse, _ = other.value.xgcd(self.modulus)
        return Algebraic(self.value * inverse, self.modulus)


class ExactFactor(NamedTuple):
    """A monic polynomial, lowest term first, whose coefficients are polynomials in `root`."""

    coefficients: list[Algebraic]
    root: Real


def rational_one() -> ExactFactor:
    """Return the polynomial 1 over the rationals, which are the field of the root 0."""
    return ExactFactor([Algebraic(fmpq_poly([1]), fmpq_poly([0, 1]))], Real(0))


def split_roots(polynomial: fmpz_poly, bits: int) -> tuple[list[acb], list[acb]]:
    """Return the roots inside the unit circle, and those outside. None may lie on it."""
    for own_bits in doublings(bits, "which roots lie inside the unit circle"):
        roots = []
        with precision(own_bits):
            for root, multiplicity in complex_roots(polynomial):
                roots += [root] * multiplicity
            inside = [root for root in roots if abs(root) < 1]
            outside = [root for root in roots if abs(root) > 1]
        if len(inside) + len(outside) == len(roots):
            return inside, outside
    raise AssertionError("doublings end by raising")


class _RootSet(NamedTuple):
    mix: acb  # t(S)
    coefficients: list[acb]  # e(S), without the leading 1


class _Fractions(NamedTuple):
    """Some rational functions with one denominator."""

    denominator: acb_poly
    numerators: list[acb_poly]


def inner_factor(polynomial: fmpz_poly) -> ExactFactor:
    """Return the monic factor with the inner roots of a squarefree polynomial."""
    for attempt, bits in enumerate(doublings(256, "the factor with the inner roots")):
        mixer = attempt // 3  # if more bits do not tell the sets apart, another mix may
        with precision(bits):
            found = _resolvent(_root_sets(polynomial, mixer, bits))
        if found is not None:
            break
    assert found is not None  # doublings end by raising
    resolvent, *numerators = found
    minimal, root = root_within(resolvent, partial(_inner_mix, polynomial, mixer))
    modulus = fmpq_poly(minimal)
    one = Algebraic(fmpq_poly([1]), modulus)
    reciprocal = one / Algebraic(fmpq_poly(resolvent.derivative()), modulus)
    scale = polynomial.leading_coefficient()
    coefficients = []
    for k, numerator in enumerate(numerators):
        unscaled = fmpq_poly(numerator) / scale ** (len(numerators) - k)
        coefficients.append(Algebraic(unscaled, modulus) * reciprocal)
    return ExactFactor([*coefficients, one], root)


def _root_sets(polynomial: fmpz_poly, mixer: int, bits: int) -> list[_RootSet]:
    """Return every set of scaled roots, with the inner one first."""
    inside, outside = split_roots(polynomial, bits)
    scaled = [root * polynomial.leading_coefficient() for root in inside + outside]
    sets = []
    for roots in itertools.combinations(scaled, len(inside)):
        coefficients = acb_poly.from_roots(list(roots)).coeffs()[:-1]
        mix = -acb_poly(coefficients[::-1])(mixer)  # with the mixer 0, it is the sum of the roots
        sets.append(_RootSet(mix, coefficients))
    return sets


def _inner_mix(polynomial: fmpz_poly, mixer: int, bits: int) -> arb:
    return _root_sets(polynomial, mixer, bits)[0].mix.real


def _resolvent(sets: Sequence[_RootSet]) -> list[fmpz_poly] | None:
    """Return M and then each E, or None if the balls are too wide or t tells nothing apart."""
    inner, *others = sets
    if any(other.mix.overlaps(inner.mix) for other in others):
        return None
    terms = []
    for mix, coefficients in sets:
        terms.append(_Fractions(acb_poly([-mix, 1]), [acb_poly([c]) for c in coefficients]))
    total = balanced(_added, terms, _Fractions(acb_poly([1]), []))
    polynomials = []
    for balls in (total.denominator, *total.numerators):
        polynomial = balls.unique_fmpz_poly()
        if polynomial is None:
            return None
        polynomials.append(polynomial)
    return polynomials


def _added(left: _Fractions, right: _Fractions) -> _Fractions:
    numerators = []
    for a, b in zip(left.numerators, right.numerators, strict=True):
        numerators.append(a * right.denominator + b * left.denominator)
    return _Fractions(left.denominator * right.denominator, numerators)
