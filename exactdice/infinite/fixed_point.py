"""The chance that a branching process dies out: the least fixed point of its generating function.

Which kinds have the chance 0 or 1 is decided exactly. For the others, Newton's method from 0
converges (Etessami, Stewart and Yannakakis, "Polynomial time algorithms for multi-type branching
processes and stochastic context-free grammars", 2012), and bounds around its result are verified.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from flint import arb, arb_mat, fmpq, fmpq_mat, fmpq_poly
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.components import components
from exactdice.arith.convert import fraction, from_ball, to_ball, to_fmpq, to_mpq
from exactdice.arith.lazy import lazy
from exactdice.arith.precision import is_below, magnitude, precision
from exactdice.arith.progress import progress
from exactdice.errors import LimitError
from exactdice.reals import Real, root_within
from exactdice.tuning import TUNING

Family: TypeAlias = tuple[tuple[int, int], ...]  # (kind, how many)
Brood: TypeAlias = Sequence[tuple[mpq, Family]]  # (chance, children)

_WRITTEN = 100  # children, up to which one kind's chance is an algebraic number


def generating(brood: Sequence[tuple[Any, Family]], x: Sequence[Any] | Mapping[int, Any]) -> Any:
    """Return the mean, over the families, of the product of x[child]."""
    return sum(
        math.prod((x[kind] ** count for kind, count in family), start=p) for p, family in brood
    )


class Extinction:
    """The process in which kind i has the brood broods[i]."""

    def __init__(self, broods: Sequence[Brood]) -> None:
        self.broods = broods
        self.means: list[dict[int, mpq]] = [{} for _ in broods]
        for mean, brood in zip(self.means, broods, strict=True):
            for chance, family in brood:
                for kind, count in family:
                    mean[kind] = mean.get(kind, 0) + chance * count
        self.parts = components([list(mean) for mean in self.means])[::-1]  # children first
        self._enclosures: dict[int, list[arb]] = {}

    @lazy
    def _classes(self) -> tuple[dict[int, int], bool]:
        """The kinds whose chance is 0 or 1, and whether some part of the latter is critical."""
        mortal: set[int] = set()
        known, is_critical = dict[Any, Any](), False
        for part in self.parts:
            while fresh := [
                i
                for i in part
                if i not in mortal
                and any(all(k in mortal for k, _ in f) for _, f in self.broods[i])
            ]:
                mortal.update(fresh)
            known |= {kind: 0 for kind in part if kind not in mortal}
            outside = {child for kind in part for child in self.means[kind]}.difference(part)
            if (
                mortal.issuperset(part)
                and all(known.get(k) == 1 for k in outside)
                and (growth := self._growth(part)) <= 0
            ):
                known |= dict.fromkeys(part, 1)
                is_critical |= growth == 0
        return known, is_critical

    @property
    def known(self) -> dict[int, int]:
        """The kinds whose chance is exactly 0 or 1."""
        return self._classes[0]

    @property
    def is_critical(self) -> bool:
        """Whether some kinds that surely die out just keep their mean number."""
        return self._classes[1]

    def _growth(self, part: list[int]) -> int:
        """Return the sign of (the spectral radius of a part's means) - 1.

        If the part without its first kind dies away, that is the sign of (the mean number of the
        first kind's nearest descendants of its own kind) - 1.
        """
        inside = set(part)
        sums = [sum(m for k, m in self.means[kind].items() if k in inside) - 1 for kind in part]
        if min(sums) >= 0 or max(sums) <= 0:
            return int(max(sums) > 0) - int(min(sums) < 0)
        first, *rest = part
        found = self.solved(rest, [[mpq(1), self.means[kind].get(first, mpq(0))] for kind in rest])
        if found is None or any(row[0] <= 0 for row in found):
            return 1
        own = self.means[first]
        excess = (
            own.get(first, 0)
            + sum(own.get(k, 0) * row[1] for k, row in zip(rest, found, strict=True))
            - 1
        )
        return int(excess > 0) - int(excess < 0)

    def solved(self, kinds: Sequence[int], right: list[list[mpq]]) -> list[list[mpq]] | None:
        """Return X with X = right + (the means among these kinds) X, if there is just one."""
        limits.MATRIX.check(len(kinds), "the linked kinds")
        places, matrix = (
            {kind: place for place, kind in enumerate(kinds)},
            fmpq_mat(len(kinds), len(kinds)),
        )
        for kind, place in places.items():
            matrix[place, place] = 1
            for child in self.means[kind].keys() & places.keys():
                matrix[place, places[child]] -= to_fmpq(self.means[kind][child])
        try:
            found = matrix.solve(fmpq_mat([list(map(to_fmpq, row)) for row in right]))
        except ZeroDivisionError:
            return None
        return [list(map(to_mpq, row)) for row in found.tolist()]

    @lazy
    def _open(self) -> tuple[list[int], list[Brood]]:
        """The other kinds, and their broods among themselves."""
        known = self.known
        places = {
            kind: k for k, kind in enumerate(i for i in range(len(self.broods)) if i not in known)
        }
        broods: list[Brood] = [
            [
                (p, tuple((places[k], n) for k, n in family if k in places))
                for p, family in self.broods[kind]
                if all(known.get(k, 1) for k, _ in family)
            ]
            for kind in places
        ]
        return list(places), broods

    def algebraic(self) -> dict[int, Any] | None:
        """Return every kind's chance exactly, if at most one is neither 0 nor 1."""
        kinds, broods = self._open
        if not kinds:
            return {kind: mpq(chance) for kind, chance in self.known.items()}
        counts = [sum(n for _, n in family) for _, family in broods[0]]
        if len(kinds) > 1 or max(counts) > _WRITTEN:
            return None
        terms = (
            fmpq_poly([to_fmpq(p)]).left_shift(n)
            for (p, _), n in zip(broods[0], counts, strict=True)
        )
        equation = sum(terms, fmpq_poly([0, fmpq(-1)])).numer()
        root: Real = root_within(equation, lambda bits: self.balls(bits)[kinds[0]])[1]
        return {**self.known, kinds[0]: root}

    def rational(self) -> dict[int, mpq]:
        """Return every kind's chance, if short fractions inside the balls are a fixed point."""
        with precision(512):
            balls = self.balls(512)
            guess = {
                k: mpq(fraction(from_ball(x)).limit_denominator(2**128)) for k, x in balls.items()
            }
        with precision(4096):
            is_inside = all(
                x.contains(to_ball(guess[k])) and is_below(x.rad(), -256) for k, x in balls.items()
            )
        if not is_inside or any(
            generating(brood, guess) != guess[k] for k, brood in enumerate(self.broods)
        ):
            raise LimitError("the chance of extinction is no short fraction")
        return guess

    def balls(self, bits: int) -> dict[int, arb]:
        """Return a ball around each kind's chance."""
        kinds, broods = self._open
        bits = max(192, 1 << (bits - 1).bit_length())
        if bits not in self._enclosures:
            size = sum(map(len, broods))
            limits.STEPS.check(
                limits.steps(size * (100 + bits // 2), bits),
                "the chance of extinction",
                "ask for fewer digits",
            )
            with precision(2 * bits + 64):
                own = [[(to_ball(p), family) for p, family in brood] for brood in broods]
                found = (
                    _enclosed(own, bits, by_floats=True)
                    if len(kinds) > TUNING.dense_kinds
                    else None
                )
                if found is None and kinds:
                    limits.ARRAY_STEPS.check(
                        len(kinds) ** 3 * bits * 40, "the chance of extinction"
                    )
                    found = _enclosed(own, bits, by_floats=False)
            self._enclosures[bits] = found or [arb(0.5, 0.5)] * len(kinds)
        return {k: arb(x) for k, x in self.known.items()} | dict(
            zip(kinds, self._enclosures[bits], strict=True)
        )


def _slopes(brood: Sequence[tuple[arb, Family]], x: Sequence[arb]) -> dict[int, arb]:
    """Return the derivatives of a generating function."""
    slopes: dict[int, arb] = {}
    for chance, family in brood:
        for kind, count in family:
            rest = tuple((k, n - (k == kind)) for k, n in family)
            slopes[kind] = slopes.get(kind, 0) + generating([(chance * count, rest)], x)
    return slopes


def _newton_step(slopes: list[dict[int, arb]], right: list[arb], by_floats: bool) -> list[arb]:
    """Return about (1 - slopes)**-1 * right."""
    size = len(right)
    if not by_floats:
        matrix = arb_mat(
            [
                [int(i == j) - row.get(j, arb(0)) for j in range(size)]
                for i, row in enumerate(slopes)
            ]
        )
        return [
            x.mid() for x in matrix.solve(arb_mat(size, 1, right), algorithm="approx").entries()
        ]
    import numpy as np
    from scipy.sparse import csc_array, eye_array
    from scipy.sparse.linalg import splu

    rows, columns, values = zip(
        *((i, j, float(x)) for i, row in enumerate(slopes) for j, x in ({i: 0} | row).items()),
        strict=True,
    )
    scale = arb((1, max(map(magnitude, right))))
    factors = splu(csc_array(eye_array(size) - csc_array((values, (rows, columns)), (size, size))))
    return [
        arb(x) * scale for x in factors.solve(np.array([float(b / scale) for b in right])).tolist()
    ]


def _enclosed(
    broods: list[list[tuple[arb, Family]]], bits: int, *, by_floats: bool
) -> list[arb] | None:
    """Return balls around the least fixed point q of f, or None if they cannot be verified.

    If f(u) <= u, then q <= u. If also J(u) v < v for some v > 0, then f contracts below u and has
    no other fixed point there; so f(l) >= l gives l <= q.
    """
    x = [arb(0)] * len(broods)
    try:
        for _ in progress(range(60 + bits // 16 if by_floats else 2 * bits), "closing in"):
            slopes = [_slopes(brood, x) for brood in broods]
            residuals = [
                (generating(brood, x) - own).mid() for brood, own in zip(broods, x, strict=True)
            ]
            if all(is_below(r, -bits - bits // 2) for r in residuals):
                break
            x = [
                (own + dx).mid()
                for own, dx in zip(x, _newton_step(slopes, residuals, by_floats), strict=True)
            ]
        v = _newton_step(slopes, [arb(1)] * len(x), by_floats)
    except (ZeroDivisionError, RuntimeError, ValueError):  # a step's system is singular
        return None
    low, high = (
        [
            max(arb(0), (own + side * dx * arb((1, -bits))).mid())
            for own, dx in zip(x, v, strict=True)
        ]
        for side in (-1, 1)
    )
    for k, brood in enumerate(broods):
        growth = sum((slope * v[j] for j, slope in _slopes(brood, high).items()), arb(0))
        if not (
            0 <= growth.upper() < v[k]
            and generating(brood, high) < high[k]
            and generating(brood, low) >= low[k]
        ):
            return None
    return [a.union(b) for a, b in zip(low, high, strict=True)]
