"""The digits of a solution, from floats and exact residuals, with a proved bound on the rest.

This is the numeric-symbolic refinement of Wan, "An algorithm to solve integer linear systems
exactly using numerical methods" (2006). Floats guess the next few bytes of every entry, and the
residual is brought up to date in whole numbers.
"""

import contextlib
import itertools
import math
from collections.abc import Collection, Iterator, Sequence

import numpy as np
from gmpy2 import mpz

from exactdice import limits
from exactdice.arith.lazy import lazy
from exactdice.arith.progress import progress
from exactdice.arith.rings import Element
from exactdice.linalg import arrays
from exactdice.linalg.arrays import Array, view
from exactdice.linalg.float_solvers import Method, guide
from exactdice.linalg.graph import Condensation
from exactdice.linalg.system import System, Vector

_WIDEST, _NARROWEST = 40, 8  # the bits that one step gains
_SLACK = 4  # the bits by which a step may overshoot
_HEAVIEST = 2**900  # past this, a weight is no float


class FloatsFail(ArithmeticError):
    """The residual does not shrink."""


class Product:
    """The exact product of a system's matrix with a vector of short integers."""

    def __init__(self, system: System) -> None:
        self._first, self._targets = view(system.graph.row_starts), view(system.graph.targets)
        # A row's weights together, and its pivot, each take at most half of an int64.
        self.weights = arrays.integers(system.weights, 2 * arrays.most_moves(self._first))[
            view(system.weight_ids)
        ]
        self.pivots = arrays.integers(system.pivots, 2)
        heaviest = (arrays.row_sums(np.abs(self.weights), self._first) + self.pivots).max()
        self.room = 62 - int(heaviest).bit_length()  # the bits that the vector may have in int64
        self._moves = None
        if self.room > 0 and self.weights.dtype == self.pivots.dtype == np.int64:
            self._moves = arrays.matrix(self._first, self._targets, self.weights)

    def __call__(self, x: Array) -> Array:
        """Return the product. If that is in int64, it is below 2**62 in size."""
        if self._moves is not None and arrays.largest(x).bit_length() <= self.room:
            return self.pivots * x - self._moves @ x
        x = x.astype(object)
        return self.pivots * x - arrays.row_sums(self.weights * x[self._targets], self._first)

    def floats(self) -> Array:
        """Return the matrix, rounded."""
        from scipy.sparse import diags_array

        if max(self.pivots) > _HEAVIEST:
            raise FloatsFail
        moves = arrays.matrix(self._first.copy(), self._targets.copy(), self.weights.astype(float))
        moves.sum_duplicates()
        return diags_array(self.pivots.astype(float), format="csr") - moves


class Refinement:
    """A system, factored once in floats."""

    def __init__(self, system: System, structure: Condensation | None = None) -> None:
        self._system = system
        self._labels = view(structure.labels) if structure else np.zeros(system.size, np.intc)
        self._products = {False: Product(system)}
        self._widths: dict[bool, int] = {}
        self._norms: dict[bool, int] = {}

    @lazy
    def _guide(self) -> Method | None:
        try:
            return guide(self._products[False].floats(), self._labels)
        except (FloatsFail, RuntimeError):  # in floats it is singular
            return None

    def _solved(self, right: Array, forward: bool) -> Array:
        x = None
        with np.errstate(all="ignore"), contextlib.suppress(RuntimeError):  # a singular factor
            x = self._guide(right.astype(float), forward) if self._guide else None
        if x is None or not np.isfinite(x).all():
            raise FloatsFail
        return x

    def product(self, forward: bool) -> Product:
        """Return the product with the matrix or with its transpose."""
        if forward not in self._products:
            self._products[forward] = Product(self._system.transposed)
        return self._products[forward]

    def width(self, forward: bool) -> int:
        """Return the bits that a step gains, in whole bytes, as found on a known solution."""
        if forward not in self._widths:
            product = self.product(forward)
            known = np.random.default_rng(0).integers(2**16, size=self._system.size)
            error = np.abs(self._solved(product(known), forward) - known).max()
            bits = min(_WIDEST, 15 - math.log2(error + 2**-40))
            if product.room - _SLACK >= 2 * _NARROWEST:
                bits = min(bits, product.room - _SLACK)
            self._widths[forward] = int(bits) // 8 * 8
        if self._widths[forward] < _NARROWEST:
            raise FloatsFail
        return self._widths[forward]

    def narrow(self, forward: bool) -> bool:
        """Take smaller steps after a failure; tell whether there are any."""
        self._widths[forward] = self._widths.get(forward, 0) - 8
        return self._widths[forward] >= _NARROWEST

    def steps(self, right: Sequence[Element], forward: bool) -> Iterator[tuple[int, Array, Array]]:
        """Yield (shift, limb, residual) for ever, with ever larger shifts.

        The sum x of limb / 2**shift so far has A x = right - residual / 2**max(0, shift).
        """
        width, product = self.width(forward), self.product(forward)
        # In int64, the residual and each change are below 2**62, so their difference fits.
        residual = arrays.integers(right, 2)
        size = int(np.abs(residual).max()).bit_length()
        rough = np.abs(
            self._solved(residual / (1 << size if size > 61 else 2.0**size), forward)
        ).max()
        top = max(0, size + math.frexp(rough)[1]) // width * width
        for shift in itertools.count(-top, width):
            if shift > 0:
                is_short = int(np.abs(residual).max()).bit_length() + width < 62
                residual = residual.astype(np.int64 if is_short else object) << width
            scaled = residual if shift >= 0 else residual.astype(object) / (1 << -shift)
            limb = np.rint(self._solved(scaled, forward))
            if np.abs(limb).max() >= 2 ** (width + _SLACK):
                raise FloatsFail
            limb = limb.astype(np.int64)
            change = product(limb)
            residual = residual - (change if shift >= 0 else change.astype(object) << -shift)
            yield shift, limb, residual

    def _approximate(
        self, right: Sequence[Element], places: Array | slice, bits: int, forward: bool
    ) -> tuple[list[mpz], int, int]:
        """Return some entries times 2**shift, a shift >= bits, and the largest residual."""
        width, limbs = self.width(forward), []
        work = (bits // width + 1) * (len(self._system.weight_ids) + self._system.size)
        limits.ARRAY_STEPS.check(30 * work, "the certified solution", "ask for fewer digits")
        for shift, limb, residual in progress(
            self.steps(right, forward), "refining", bits // width
        ):
            limbs.append(limb[places])
            limits.MEMORY.check(
                40 * len(limbs) * len(limbs[0]), "the certified solution", "ask for fewer digits"
            )
            if shift >= bits:
                return joined(limbs, width), shift, int(np.abs(residual).max())
        raise AssertionError("the steps never end")

    def _norm(self, forward: bool) -> int:
        """Return a bound on the row sums of the inverse.

        Let A t = 2**shift - residual >= c > 0 in every entry. If t is positive and no weight is
        negative, no entry of the inverse is. Then its row sums are at most max(t) / c.
        """
        if forward not in self._norms:
            heaviest = 72 - self.product(forward).room
            t, shift, residual = self._approximate(
                [1] * self._system.size, slice(None), heaviest, forward
            )
            if 2 * residual > 1 << shift or min(t) <= 0 or min(self._system.weights, default=0) < 0:
                raise FloatsFail
            self._norms[forward] = int(max(t) >> shift - 1) + 1
        return self._norms[forward]

    def enclosed(
        self, right: Vector, wanted: Collection[int] | None, bits: int, *, forward: bool
    ) -> Vector | None:
        """Return the solution, whose error is at most the norm times the residual."""
        places = slice(None) if wanted is None else np.fromiter(wanted, np.intp)
        while True:  # the steps can be narrowed only a few times
            try:
                norm = self._norm(forward)
                lost = norm.bit_length() + 62 - self.product(forward).room
                more = max(0, bits + lost - int(right.denominator).bit_length())
                found, shift, residual = self._approximate(right.numerators, places, more, forward)
                break
            except (FloatsFail, OverflowError):
                if not self.narrow(forward):
                    return None
        tops = found if wanted is None else [0] * self._system.size
        for node, top in zip(wanted or (), found, strict=False):
            tops[node] = top
        return Vector(tops, right.denominator << shift, norm * (residual + (right.radius << shift)))


def joined(limbs: Sequence[Array], width: int) -> list[mpz]:
    """Return, for each entry, the number that has these signed digits, highest first.

    The width is in whole bytes. Digits below 2**62 in size leave room for the carry.
    """
    if width % 8 or not 0 < width < 64 or max(map(arrays.largest, limbs)) >= 2**62:
        raise OverflowError("the digits do not fit their limbs")
    count, size = len(limbs), len(limbs[0])
    digits, carry = np.empty((size, count * width // 8 + 8), np.uint8), np.zeros(size, "<i8")
    for place, limb in enumerate(reversed(limbs)):
        carry += limb
        digits[:, place * width // 8 :][:, :8] = carry.view(np.uint8).reshape(size, 8)
        carry >>= width
    digits[:, -8:] = carry.view(np.uint8).reshape(size, 8)
    data, length = digits.tobytes(), digits.shape[1]
    starts = range(0, len(data), length)
    return [mpz(int.from_bytes(data[k : k + length], "little", signed=True)) for k in starts]
