"""Solve a sparse system in floats. Nothing here is trusted: it only guides work in whole numbers.

A component gets sparse LU factors from SuperLU. Where those would fill in too much, it gets van der
Vorst's BiCGSTAB, with incomplete factors as a preconditioner if it is slow without them.

Its inner products are not left to BLAS, whose threads spin between calls. On a busy machine they
take the time from the thread that works. So scipy's own BiCGSTAB is not used.
"""

import itertools
from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import SuperLU, spilu, splu

from exactdice.arith.lazy import lazy
from exactdice.linalg import array_graph, arrays
from exactdice.linalg.arrays import Floats, Indices, WholeArray, flat
from exactdice.tuning import TUNING

_MOST_ITERATIONS = 3_000
_TOLERANCE = 1e-13


class FloatsFail(ArithmeticError):
    """Floats give no guess, or the residual of their guesses does not shrink."""


class FloatSolver(Protocol):
    """Solves one system in floats. A matrix that is singular in floats raises RuntimeError."""

    def solve(self, right: Floats, transposed: bool = False) -> Floats:
        """Return the solution of the system, or of its transpose."""


def _solve_by_factors(factors: SuperLU, right: Floats, transposed: bool) -> Floats:
    solution: Floats
    if transposed:
        solution = factors.solve(right, "T")
    else:
        solution = factors.solve(right, "N")
    return solution


class SparseLU:
    """A `FloatSolver` by sparse factors. The diagonal dominates, so no pivot is sought."""

    def __init__(self, matrix: csr_array, *, keep_order: bool = False) -> None:
        ordering = "MMD_AT_PLUS_A"  # minimum degree
        if keep_order:
            ordering = "NATURAL"
        panels = {}
        if matrix.shape[0] < TUNING.panel_nodes:
            panels = {"relax": 1, "panel_size": 1}
        options = {"SymmetricMode": not keep_order}
        self._factors = splu(matrix.tocsc(), ordering, 0.0, options=options, **panels)

    def solve(self, right: Floats, transposed: bool = False) -> Floats:
        return _solve_by_factors(self._factors, right, transposed)


class _BiCGSTAB:
    """A `FloatSolver` that iterates, on the matrix with each row divided by its diagonal entry."""

    def __init__(self, matrix: csr_array) -> None:
        self._row_scales: Floats = 1 / matrix.diagonal()
        self._scaled = csr_array(diags_array(self._row_scales) @ matrix)
        self._incomplete_factors: SuperLU | None = None

    def solve(self, right: Floats, transposed: bool = False) -> Floats:
        if not transposed:
            right = right * self._row_scales
        size = float(np.abs(right).max()) or 1
        solution = self._iterate(right / size, transposed) * size
        if transposed:
            return solution * self._row_scales
        return solution

    def _iterate(self, right: Floats, transposed: bool) -> Floats:
        matrix = self._scaled
        if transposed:
            matrix = matrix.T
        # From a start of 0, a sparse right side would break the method down.
        x: Floats = np.random.default_rng(0).random(len(right))
        if self._incomplete_factors is None:
            x, has_converged = _bicgstab(matrix, right, x, TUNING.plain_iterations, np.copy)
            if has_converged:
                return x
            self._incomplete_factors = spilu(
                self._scaled.tocsc(), 0.05, 2, permc_spec="NATURAL", diag_pivot_thresh=0
            )

        def precondition(vector: Floats) -> Floats:
            return _solve_by_factors(self._incomplete_factors, vector, transposed)

        x, _ = _bicgstab(matrix, right, x, _MOST_ITERATIONS, precondition)
        return x


def _dot(left: Floats, right: Floats) -> float:
    return float(np.einsum("i,i", left, right))


def _bicgstab(
    matrix: csr_array, right: Floats, x: Floats, most: int, precondition: Callable[[Floats], Floats]
) -> tuple[Floats, bool]:
    """Improve x in place, for at most so many iterations. Also tell whether it has converged."""
    if not right.any():
        return np.zeros(len(right)), True
    enough = _TOLERANCE**2 * _dot(right, right)
    residual = right - matrix @ x
    shadow = residual.copy()
    direction = residual.copy()
    rho = _dot(shadow, residual)
    for _ in range(most):
        step = precondition(direction)
        image = matrix @ step
        slope = _dot(shadow, image)
        if not (abs(rho) > 0 and abs(slope) > 0):  # a breakdown, or no number
            break
        alpha = rho / slope
        x += alpha * step
        residual -= alpha * image
        if _dot(residual, residual) < enough:
            break
        step = precondition(residual)
        second_image = matrix @ step
        overlap = _dot(second_image, residual)
        length = _dot(second_image, second_image)
        if not (abs(overlap) > 0 and length > 0):
            break
        omega = overlap / length
        x += omega * step
        residual -= omega * second_image
        if _dot(residual, residual) < enough:
            break
        rho = _dot(shadow, residual)
        direction -= omega * image
        direction *= rho / slope * (length / overlap)
        direction += residual
    return x, _dot(residual, residual) < enough


def component_solver(matrix: csr_array) -> FloatSolver:
    """Return the solver that suits one strongly connected component."""
    if matrix.shape[0] > TUNING.factored_front:
        front = array_graph.widest_front(flat(matrix.indptr), flat(matrix.indices))
        if front > TUNING.factored_front:
            return _BiCGSTAB(matrix)
    return SparseLU(matrix)


class _Block(NamedTuple):
    """A stretch of unknowns, with its rows and its columns outside the diagonal block."""

    span: slice
    solver: FloatSolver
    rows: csr_array
    columns: csr_array


class _BlockTriangular:
    """A `FloatSolver` by block substitution, with the unknowns in this order."""

    def __init__(self, order: Indices, blocks: list[_Block]) -> None:
        self._order = order
        self._blocks = blocks

    def solve(self, right: Floats, transposed: bool = False) -> Floats:
        right = right[self._order]
        x = np.zeros(len(right))
        if transposed:
            for span, solver, _, columns in reversed(self._blocks):
                x[span] = solver.solve(right[span] - columns @ x, transposed=True)
        else:
            for span, solver, rows, _ in self._blocks:
                x[span] = solver.solve(right[span] - rows @ x)
        solution = np.empty(len(right))
        solution[self._order] = x
        return solution


def _between_blocks(matrix: csr_array, cuts: list[int]) -> csr_array:
    """Return the matrix without its diagonal blocks, which start at the cuts."""
    entries = matrix.tocoo()
    row_blocks = np.searchsorted(cuts, entries.row, "right")
    is_link = row_blocks != np.searchsorted(cuts, entries.col, "right")
    places = entries.row[is_link], entries.col[is_link]
    return csr_array((entries.data[is_link], places), matrix.shape)


def system_solver(matrix: csr_array, labels: Indices) -> FloatSolver:
    """Return the solver for a matrix whose moves lead to components with the same or lower labels.

    In the order of the labels it is nearly triangular. Each large component is a block by itself.
    Each stretch of small ones between them is factored in that order, which causes little fill.
    """
    sizes = np.bincount(labels)
    if len(sizes) == 1:
        return component_solver(matrix)
    order = np.argsort(labels, kind="stable")
    matrix = matrix[order][:, order]
    starts = arrays.starts(sizes)
    large = np.flatnonzero(sizes > TUNING.separate_nodes)
    large_starts = set(starts[large].tolist())
    cuts = sorted({0, len(labels), *large_starts, *starts[large + 1].tolist()})
    spans = [slice(low, high) for low, high in itertools.pairwise(cuts)]
    diagonal_blocks = [matrix[span, span] for span in spans]
    links = _between_blocks(matrix, cuts)
    del matrix  # the factors need the room
    transposed_links = links.T.tocsr()
    blocks = []
    for span, block in zip(spans, diagonal_blocks, strict=True):
        if span.start in large_starts:
            solver = component_solver(block)
        else:
            solver = SparseLU(block, keep_order=True)
        blocks.append(_Block(span, solver, links[span], transposed_links[span]))
    return _BlockTriangular(order, blocks)


class FloatFactors:
    """A matrix that is made and factored when it is first solved."""

    def __init__(self, make: Callable[[], csr_array], labels: Indices) -> None:
        self._make = make
        self._labels = labels

    @lazy
    def _solver(self) -> FloatSolver | None:
        try:
            return system_solver(self._make(), self._labels)
        except (FloatsFail, RuntimeError):  # in floats it is too large, or singular
            return None

    def solve(self, right: WholeArray | Floats, transposed: bool) -> Floats:
        """Return a finite guess at the solution, or raise FloatsFail."""
        with np.errstate(all="ignore"):
            if self._solver is None:
                raise FloatsFail
            try:
                x = self._solver.solve(right.astype(float), transposed)
            except RuntimeError:  # a preconditioner is singular
                raise FloatsFail from None
        if not np.isfinite(x).all():
            raise FloatsFail
        return x
