"""The float kernels that stand in for the threaded ones of BLAS."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from exactdice.chains import step_float
from exactdice.linalg import float_solvers
from tests.tunings import tuned


@pytest.mark.parametrize("size", [1, 64, 65, 200])
@pytest.mark.parametrize("band", [3, 200])
def test_a_square_by_tiles(size, band):
    whole = np.triu(np.random.default_rng(size).integers(0, 9, (size, size)), -band)
    assert np.array_equal(step_float._square(whole.astype(float)), whole @ whole)


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("plain_iterations", [1, 200])
def test_bicgstab_converges(transposed, plain_iterations):
    rng = np.random.default_rng(1)
    moves = rng.random((80, 80)) * (rng.random((80, 80)) < 0.1)
    matrix = np.diag(moves.sum(axis=1) + 0.01) - moves
    right = rng.random(80)
    with tuned(factored_front=0, plain_iterations=plain_iterations):
        solver = float_solvers.component_solver(csr_array(matrix))
        found = solver.solve(right, transposed)
        assert not solver.solve(np.zeros(80), transposed).any()
    assert found == pytest.approx(np.linalg.solve(matrix.T if transposed else matrix, right), 1e-9)
