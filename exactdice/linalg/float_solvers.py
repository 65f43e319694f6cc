"""Solve a system in floats. Nothing here is trusted: it only guides work in whole numbers."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.sparse.linalg import LinearOperator, bicgstab, spilu, splu

from exactdice.linalg import arrays
from exactdice.linalg.arrays import Array, flat
from exactdice.tuning import TUNING

Method = Callable[[Array, bool], Array]

_ITERATIONS = 3_000
_PANELS = 20_000  # nodes, from which dense panels repay their cost


def factored(matrix: Any, order: str = "MMD_AT_PLUS_A") -> Method:
    """Return the solver by sparse factors. The diagonal dominates, so no pivot is sought."""
    panels = {"relax": 1, "panel_size": 1} if matrix.shape[0] < _PANELS else {}
    options = {"SymmetricMode": order != "NATURAL"}
    factors = splu(matrix.tocsc(), order, 0.0, options=options, **panels)
    return lambda right, forward: factors.solve(right, "T" if forward else "N")


def iterated(matrix: Any) -> Method:
    """Return the solver by van der Vorst's BiCGSTAB, with rough factors if it is slow without."""
    scale = 1 / matrix.diagonal()
    scaled = csr_array(diags_array(scale) @ matrix)
    matrices, rough = (scaled, scaled.T), list[Any]()

    def tried(right: Array, start: Array, forward: bool) -> Array:
        if not rough:
            start, is_open = bicgstab(
                matrices[forward], right, x0=start, rtol=1e-13, maxiter=TUNING.plain_iterations
            )
            if not is_open:
                return start
            rough.append(spilu(scaled.tocsc(), 0.05, 2, permc_spec="NATURAL", diag_pivot_thresh=0))
        side = "T" if forward else "N"
        near = LinearOperator(scaled.shape, lambda x: rough[0].solve(x, side), dtype=float)
        found, _ = bicgstab(
            matrices[forward], right, x0=start, rtol=1e-13, maxiter=_ITERATIONS, M=near
        )
        return found

    def solve(right: Array, forward: bool) -> Array:
        right = right if forward else right * scale
        size = np.abs(right).max() or 1
        # From a start of 0, a sparse right side would break the method down.
        start = np.random.default_rng(0).random(len(right))
        x = tried(right / size, start, forward)
        return x * size * scale if forward else x * size

    return solve


def for_part(matrix: Any) -> Method:
    """Return the solver that suits one strongly connected part."""
    is_wide = (
        matrix.shape[0] > TUNING.factored_front
        and arrays.widest_front(flat(matrix.indptr), flat(matrix.indices)) > TUNING.factored_front
    )
    return iterated(matrix) if is_wide else factored(matrix)


def guide(matrix: Any, labels: Array) -> Method:
    """Return the solver for a matrix whose moves lead to parts with the same or lower labels.

    In the order of the labels it is nearly triangular. Each large part is solved by itself, and
    each stretch of small ones between them in its own order, which causes little fill.
    """
    sizes = np.bincount(labels)
    if len(sizes) == 1:
        return for_part(matrix)
    order, ends = np.argsort(labels, kind="stable"), arrays.starts(sizes)
    matrix = matrix[order][:, order]
    large = np.flatnonzero(sizes > TUNING.separate_nodes)
    alone = set(ends[large].tolist())
    cuts = sorted({0, len(labels), *alone, *ends[large + 1].tolist()})
    spans = [slice(low, high) for low, high in itertools.pairwise(cuts)]
    entries = matrix.tocoo()
    is_link = np.searchsorted(cuts, entries.row, "right") != np.searchsorted(
        cuts, entries.col, "right"
    )
    links = csr_array(
        (entries.data[is_link], (entries.row[is_link], entries.col[is_link])), matrix.shape
    )
    inflows = [[side[span] for span in spans] for side in (links, links.T.tocsr())]
    blocks = [matrix[span, span] for span in spans]
    del matrix, entries, is_link  # the factors need the room
    methods = [
        for_part(block) if span.start in alone else factored(block, "NATURAL")
        for span, block in zip(spans, blocks, strict=True)
    ]

    def solve(right: Array, forward: bool) -> Array:
        right, x, result = right[order], np.zeros(len(order)), np.empty(len(order))
        for k in range(len(spans))[:: -1 if forward else 1]:
            x[spans[k]] = methods[k](right[spans[k]] - inflows[forward][k] @ x, forward)
        result[order] = x
        return result

    return solve
