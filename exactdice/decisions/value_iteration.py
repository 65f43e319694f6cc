"""Solve Bellman equations in floats, by value iteration or by policy iteration.

Value iteration applies the equations again and again, to the rolls and then to the choices. Where
it converges slowly, policy iteration takes over: solve the linear system of the best options so
far, switch to better ones, and repeat.

Nothing here is trusted. `action_elimination` proves how far off the values can be.
"""

from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, eye_array

from exactdice.decisions.substitution import Substitution, pass_through
from exactdice.linalg import arrays
from exactdice.linalg.arrays import Floats, Indices
from exactdice.linalg.float_solvers import FloatSolver, SparseLU, component_solver
from exactdice.tuning import TUNING

N = TypeVar("N", bound=np.number)

ROUNDING = 2.0**-51  # of one operation, with room to spare

_ROUND = 8  # sweeps between two looks at the change
_MOST_POLICIES = 60
_DISCOUNT = 1 - 2.0**-44  # keeps the system of a policy that stalls from being singular


class Rolls(NamedTuple):
    """Roll i is worth constants[i] + (matrix @ x)[i]."""

    matrix: csr_array
    constants: Floats


class Choices(NamedTuple):
    """An option k is worth gains[k] + signs[k] * x[targets[k]]. Its owner takes the best."""

    row_starts: Indices
    targets: Indices
    signs: Floats
    gains: Floats
    owners: Floats  # of each choice: 1 maximises, and -1 minimises


class BellmanEquations:
    """Equations on a vector x, which has the rolls, then the choices, then a 0 for all the rest."""

    def __init__(self, rolls: Rolls, choices: Choices) -> None:
        self.rolls = rolls
        self.choices = choices
        self._roll_count = len(rolls.constants)
        self._size = self._roll_count + len(choices.owners)
        self._choice_of = arrays.sources(choices.row_starts)  # for each option
        self._option_owners = choices.owners[self._choice_of]
        self._table = _option_table(choices.row_starts)

    def worths(self, x: Floats) -> Floats:
        """Return each option's worth to its owner."""
        choices = self.choices
        return self._option_owners * (choices.gains + choices.signs * x[choices.targets])

    def _row_maxima(self, values: NDArray[N]) -> NDArray[N]:
        """Return the highest of the values of each choice's options."""
        maxima = values
        if self._table is not None:
            maxima = values[self._table].max(axis=0)
        elif len(values):
            maxima = np.maximum.reduceat(values, self.choices.row_starts[:-1])
        return maxima

    def shortfalls(self, worths: Floats) -> Floats:
        """Return how far each option is below the best of its choice."""
        return self._row_maxima(worths)[self._choice_of] - worths

    def greedy_policy(self, worths: Floats) -> Indices:
        """Return the first option of the highest worth for each choice; the last if one is NaN."""
        is_best = worths >= self._row_maxima(worths)[self._choice_of]
        negated_places = np.where(is_best, -np.arange(len(worths)), -len(worths))
        first_best: Indices = -self._row_maxima(negated_places)
        return np.minimum(first_best, self.choices.row_starts[1:] - 1)

    def residuals(self, x: Floats) -> Floats:
        """Return the right side of each equation, less its left side."""
        rolled = self.rolls.constants + self.rolls.matrix @ x
        chosen = self.choices.owners * self._row_maxima(self.worths(x))
        return np.concatenate([rolled, chosen]) - x[:-1]

    def solve(self, tolerance: float | None = None) -> Floats:
        """Return x, to within a change of `tolerance`, or as well as floats can.

        Where floats fail, x is not finite.
        """
        x = np.zeros(self._size + 1)
        if self._iterate_values(x, tolerance, TUNING.sweeps):
            return x
        policy = self.greedy_policy(self.worths(x))
        for _ in range(_MOST_POLICIES):
            try:
                self._evaluate_policy(x, policy)
            except RuntimeError:  # in floats, the policy's system is singular
                return np.full(self._size + 1, np.nan)
            losses = self.shortfalls(self.worths(x))[policy]
            if not (losses > _allowance(x, tolerance, 64)).any():
                break
            if self._iterate_values(x, tolerance, 2 * _ROUND):
                break
            worths = self.worths(x)
            is_beaten = self._row_maxima(worths) > worths[policy]
            policy = np.where(is_beaten, self.greedy_policy(worths), policy)
        return x

    def _iterate_values(self, x: Floats, tolerance: float | None, most_sweeps: int) -> bool:
        """Improve x in place, and tell whether it has converged. Give up if that is too slow."""
        targets = self.choices.targets
        signs = self._option_owners * self.choices.signs
        gains = self._option_owners * self.choices.gains
        if self._table is not None:
            targets = targets[self._table]
            signs = signs[self._table]
            gains = gains[self._table]
        last_change = np.inf
        for done in range(0, most_sweeps, _ROUND):
            for _ in range(_ROUND - 1):
                self._sweep(x, targets, signs, gains)
            before = x.copy()
            self._sweep(x, targets, signs, gains)
            change = np.abs(x - before).max()
            goal = _allowance(x, tolerance, 8)
            if change <= goal:
                return True
            if done >= 2 * _ROUND:
                rate = min(1, change / last_change)
                rounds_left = (most_sweeps - done) / _ROUND
                if change * rate**rounds_left > goal:
                    break
            last_change = change
        return False

    def _sweep(self, x: Floats, targets: Indices, signs: Floats, gains: Floats) -> None:
        """Apply each equation once. The options come as their owners see them, in any table."""
        np.add(self.rolls.matrix @ x, self.rolls.constants, out=x[: self._roll_count])
        if len(targets) == 0:
            return
        worths = x.take(targets)
        worths *= signs
        worths += gains
        if self._table is None:
            best = self._row_maxima(worths)
        else:
            best = worths.max(axis=0)
        np.multiply(best, self.choices.owners, out=x[self._roll_count : self._size])

    def _evaluate_policy(self, x: Floats, policy: Indices) -> None:
        """Put the policy's values in x. Choices are passed through, so only rolls are unknown."""
        choices = self.choices
        choosing = np.arange(self._roll_count, self._size)
        moves = Substitution(choices.targets[policy], choices.signs[policy], choices.gains[policy])
        through = pass_through(self._size + 1, choosing, moves)
        meets_no_roll = through.targets >= self._roll_count
        through.signs[meets_no_roll] = 0
        through.targets[meets_no_roll] = 0
        if self._roll_count:
            x[: self._roll_count] = self._solve_rolls(through)
        x[choosing] = (through.gains + through.signs * x[through.targets])[choosing]

    def _solve_rolls(self, through: Substitution[Floats]) -> Floats:
        """Return the values of the rolls, given what every node is in terms of a roll."""
        matrix = self.rolls.matrix
        chances = _DISCOUNT * matrix.data * through.signs[matrix.indices]
        onward = arrays.matrix(matrix.indptr.copy(), through.targets[matrix.indices], chances)
        onward.sum_duplicates()
        right: Floats = self.rolls.constants + matrix @ through.gains
        # The rolls of options that are not taken would only fill the factors.
        used = np.flatnonzero(np.bincount(onward.indices))
        if len(used) == 0:
            return right
        onward = onward[:, used]
        values: Floats = right + onward @ _fixed_point(onward[used], right[used]) / _DISCOUNT
        return values


def _fixed_point(onward: csr_array, right: Floats) -> Floats:
    """Return the x that is right + onward @ x, for a matrix that has the factor _DISCOUNT."""
    system = eye_array(len(right), format="csr") - onward
    solver: FloatSolver
    if len(right) < 3 * TUNING.batch_nodes:
        solver = SparseLU(system)
    else:
        solver = component_solver(system)
    discounted = solver.solve(right)
    # One step of refinement undoes the discount. It is large only where the policy stalls.
    refined = discounted + solver.solve(right - discounted + onward @ discounted / _DISCOUNT)
    if np.abs(refined - discounted).max() < 1e-4 * np.abs(discounted).max():
        return refined
    return discounted


def _option_table(row_starts: Indices) -> Indices | None:
    """Return a column of options for each choice, filled up with its last; None if wasteful.

    With few options each, a maximum over such a table is much quicker than reduceat.
    """
    counts = np.diff(row_starts)
    if len(counts) == 0 or counts.max() * len(counts) > 2 * row_starts[-1]:
        return None
    places: Indices = np.minimum(np.arange(counts.max())[:, None], counts - 1)
    return row_starts[:-1] + places


def _allowance(x: Floats, tolerance: float | None, roundings: int) -> float:
    """Return the tolerance; without one, so many roundings of the largest value."""
    if tolerance is not None:
        return tolerance
    return roundings * ROUNDING * float(np.abs(x).max())
