"""The chance that a Galton–Watson process dies out, with one kind of members or several.

Let f be the generating function of the offspring, with one component for each kind. The chances q
of dying out, from one member of each kind, are its least fixed point: q = f(q).

The graph of the kinds decides exactly which of them have the chance 0 or 1. Take its strongly
connected components, children first. A kind has the chance 0 if no finite family tree starts from
it. A component has the chance 1 if none of its kinds has 0, all its children outside it have 1, and
the spectral radius of its matrix of mean children is at most 1. If that is 1, it is critical.

`newton` encloses the chances of the other kinds. If there is only one, its chance is a root of a
polynomial, and so an exact algebraic number.
"""

from collections.abc import Sequence
from typing import NamedTuple

import gmpy2
from flint import arb, fmpq_mat, fmpq_poly
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.components import components
from exactdice.arith.convert import fraction, from_ball, to_ball, to_fmpq, to_mpq
from exactdice.arith.lazy import lazy
from exactdice.arith.precision import cached_precision, is_below, precision
from exactdice.errors import LimitError
from exactdice.infinite.newton import Brood, Family, generating, in_balls, least_fixed_point
from exactdice.reals import Real, root_within
from exactdice.tuning import TUNING

_SUBJECT = "the chance of extinction"
_WRITTEN = 100  # children, up to which one kind's chance is an algebraic number
_FEWEST_BITS = 192


class _SureKinds(NamedTuple):
    chances: dict[int, int]  # 0 or 1
    is_critical: bool


def family_size(family: Family) -> int:
    """Return the number of children."""
    return sum(count for _, count in family)


class Extinction:
    """The process in which kind i has the brood broods[i]."""

    def __init__(self, broods: Sequence[Brood]) -> None:
        self._broods = broods
        self._means = [_mean_children(brood) for brood in broods]
        self._enclosures: dict[int, list[arb]] = {}

    # The kinds whose chance is 0 or 1

    @property
    def known(self) -> dict[int, int]:
        """The kinds whose chance is exactly 0 or 1, and that chance."""
        return self._sure_kinds.chances

    @property
    def is_critical(self) -> bool:
        """Whether some kinds that surely die out just keep their mean number."""
        return self._sure_kinds.is_critical

    @lazy
    def _sure_kinds(self) -> _SureKinds:
        mortal: set[int] = set()
        chances: dict[int, int] = {}
        is_critical = False
        for component in reversed(components([list(means) for means in self._means])):
            self._add_mortal_kinds(component, mortal)
            immortal = [kind for kind in component if kind not in mortal]
            if immortal:
                chances.update(dict.fromkeys(immortal, 0))
                continue
            children = {child for kind in component for child in self._means[kind]}
            if any(chances.get(child) != 1 for child in children.difference(component)):
                continue
            growth = self._growth(component)
            if growth <= 0:
                chances.update(dict.fromkeys(component, 1))
            if growth == 0:
                is_critical = True
        return _SureKinds(chances, is_critical)

    def _add_mortal_kinds(self, component: list[int], mortal: set[int]) -> None:
        """Add the kinds that have a family of mortal children alone, until there are no more."""
        has_grown = True
        while has_grown:
            has_grown = False
            for kind in component:
                if kind in mortal:
                    continue
                for _, family in self._broods[kind]:
                    if all(child in mortal for child, _ in family):
                        mortal.add(kind)
                        has_grown = True
                        break

    def _growth(self, component: list[int]) -> int:
        """Return the sign of (the spectral radius of a component's means) - 1.

        The radius lies between the least and the greatest row sum, strictly if those differ. That
        may settle it. Else leave the first kind out. If the rest dies away, the sign is that of
        (the mean number of the first kind's nearest descendants of its own kind) - 1.
        """
        inside = set(component)
        row_sums = []
        for kind in component:
            means = self._means[kind]
            row_sums.append(sum((means[child] for child in inside & means.keys()), mpq(0)))
        if min(row_sums) >= 1:
            return gmpy2.sign(max(row_sums) - 1)
        if max(row_sums) <= 1:
            return -1
        first, *rest = component
        right = [[mpq(1), self._means[kind].get(first, mpq(0))] for kind in rest]
        solution = self._solved(rest, right)
        if solution is None or any(progeny <= 0 for progeny, _ in solution):
            return 1  # the rest alone does not die away
        first_means = self._means[first]
        descendants = first_means.get(first, mpq(0))
        for kind, (_, of_first_kind) in zip(rest, solution, strict=True):
            descendants += first_means.get(kind, 0) * of_first_kind
        return gmpy2.sign(descendants - 1)

    def _solved(self, kinds: Sequence[int], right: list[list[mpq]]) -> list[list[mpq]] | None:
        """Return X with X = right + (the means among these kinds) X, if there is just one."""
        limits.MATRIX.check(len(kinds), "the linked kinds")
        places = {kind: place for place, kind in enumerate(kinds)}
        matrix = fmpq_mat(len(kinds), len(kinds))
        for kind, place in places.items():
            matrix[place, place] = 1
            for child in self._means[kind].keys() & places.keys():
                matrix[place, places[child]] -= to_fmpq(self._means[kind][child])
        try:
            solution = matrix.solve(fmpq_mat([list(map(to_fmpq, row)) for row in right]))
        except ZeroDivisionError:
            return None
        return [list(map(to_mpq, row)) for row in solution.tolist()]

    def largest_progeny(self) -> mpq:
        """Return the most members that a family tree has on average, if all are subcritical."""
        kinds = range(len(self._broods))
        solution = self._solved(kinds, [[mpq(1)] for _ in kinds])
        assert solution is not None
        return max(progeny for [progeny] in solution)

    # The other kinds

    @lazy
    def _open_kinds(self) -> list[int]:
        return [kind for kind in range(len(self._broods)) if kind not in self.known]

    @lazy
    def _open_broods(self) -> list[Brood]:
        """Their broods, renumbered, with the known chances put in."""
        places = {kind: place for place, kind in enumerate(self._open_kinds)}
        broods: list[Brood] = []
        for kind in self._open_kinds:
            brood = []
            for chance, family in self._broods[kind]:
                if all(self.known.get(child) != 0 for child, _ in family):
                    children = [(places[child], n) for child, n in family if child in places]
                    brood.append((chance, tuple(children)))
            broods.append(brood)
        return broods

    def algebraic(self) -> dict[int, Real] | None:
        """Return every kind's chance exactly, if at most one is neither 0 nor 1."""
        chances = {kind: Real(chance) for kind, chance in self.known.items()}
        if not self._open_kinds:
            return chances
        kind = self._open_kinds[0]
        brood = self._open_broods[0]
        if len(self._open_kinds) > 1 or any(family_size(family) > _WRITTEN for _, family in brood):
            return None
        equation = fmpq_poly([0, -1])  # f(x) - x
        for chance, family in brood:
            equation += fmpq_poly([to_fmpq(chance)]).left_shift(family_size(family))
        _, chances[kind] = root_within(equation.numer(), lambda bits: self.balls(bits)[kind])
        return chances

    def rational(self) -> dict[int, mpq]:
        """Return every kind's chance, if short fractions inside the balls are a fixed point."""
        guess = {}
        with precision(512):
            balls = self.balls(512)
            for kind, ball in balls.items():
                guess[kind] = mpq(fraction(from_ball(ball)).limit_denominator(2**128))
        with precision(4096):
            for kind, ball in balls.items():
                is_inside = ball.contains(to_ball(guess[kind])) and is_below(ball.rad(), -256)
                if not is_inside or generating(self._broods[kind], guess) != guess[kind]:
                    raise LimitError("the chance of extinction is no short fraction")
        return guess

    def balls(self, bits: int) -> dict[int, arb]:
        """Return a ball around each kind's chance."""
        bits = cached_precision(bits, _FEWEST_BITS)
        if bits not in self._enclosures:
            self._enclosures[bits] = self._enclosed(bits)
        balls = {kind: arb(chance) for kind, chance in self.known.items()}
        balls.update(zip(self._open_kinds, self._enclosures[bits], strict=True))
        return balls

    def _enclosed(self, bits: int) -> list[arb]:
        """Return balls for the open kinds. If none can be verified, they reach from 0 to 1."""
        count = len(self._open_kinds)
        if count == 0:
            return []
        families = sum(map(len, self._open_broods))
        work = limits.steps(families * (100 + bits // 2), bits)
        limits.STEPS.check(work, _SUBJECT, "ask for fewer digits")
        found = None
        with precision(2 * bits + 64):
            broods = [in_balls(brood) for brood in self._open_broods]
            if count > TUNING.dense_kinds:
                found = least_fixed_point(broods, bits, by_floats=True)
            if found is None:
                limits.ARRAY_STEPS.check(count**3 * bits * 40, _SUBJECT)
                found = least_fixed_point(broods, bits, by_floats=False)
        if found is None:
            return [arb(0.5, 0.5)] * count
        return found


def _mean_children(brood: Brood) -> dict[int, mpq]:
    means: dict[int, mpq] = {}
    for chance, family in brood:
        for kind, count in family:
            means[kind] = means.get(kind, 0) + chance * count
    return means
