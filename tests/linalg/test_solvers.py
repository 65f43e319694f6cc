import random
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdice import Game, LimitError, Stop, limits, until
from exactdice.linalg.elimination import Elimination
from exactdice.linalg.graph import Graph
from exactdice.linalg.indices import index_array
from exactdice.linalg.product import ExactProduct
from exactdice.linalg.reconstruction import Reconstruction
from exactdice.linalg.system import System
from exactdice.tuning import TUNING
from tests import naive
from tests.benchmarks import chains


def random_moves(seed, size, heaviest, rarity):
    """A ring with shortcuts. Only the last state stops, with a weight so many times lighter."""
    rng = random.Random(seed)
    moves = [
        [
            (rng.randint(1, heaviest) * rarity, j)
            for j in ((i + 1) % size, *rng.choices(range(size), k=2))
        ]
        for i in range(size)
    ]
    moves[-1] += [(1, Stop("a")), (rng.randint(1, heaviest), Stop("b"))]
    return moves


def game_of(moves, name=lambda i: i):
    rows = {name(i): row for i, row in enumerate(moves)}

    def step(state, face):
        after = rows[state][face][1]
        return after if isinstance(after, Stop) else name(after)

    return Game(step, name(0), lambda state: dict(enumerate(w for w, _ in rows[state])))


def naive_means(moves):
    size = range(len(moves))
    totals = [sum(w for w, _ in row) for row in moves]
    matrix = [
        [(i == j) * totals[i] - sum(w for w, k in moves[i] if k == j) for j in size] for i in size
    ]
    return naive.solve(matrix, totals)


@given(
    st.integers(),
    st.integers(2, 14),
    st.sampled_from([3, 10**9, 10**40]),
    st.sampled_from([1, 10**8, 10**15, 10**30]),
)
@settings(max_examples=40)
def test_every_solver_gives_the_same(seed, size, heaviest, rarity):
    moves, answers = random_moves(seed, size, heaviest, rarity), set()
    means = naive_means(moves)
    for method in (Elimination, Reconstruction):
        for large in (TUNING.array_moves, 0):
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(TUNING, "eliminated_nodes", 10**9 * (method is Elimination))
                patch.setattr(TUNING, "written_nodes", 10**9 * (method is Elimination))
                patch.setattr(TUNING, "thin_front", 0)
                patch.setattr(TUNING, "array_moves", large)
                game = game_of(moves, lambda i: f"state {size - i}" if large else i)  # noqa: B023
                certified = game.duration.certified
                assert naive.is_enclosed(certified.mean, means[0])
                assert game.duration.mean == means[0]
                assert naive.is_enclosed(certified.variance, game.duration.variance)
                assert naive.is_enclosed(game.certified.outcomes["a"], game.outcomes["a"])
                answers.add((game.duration.variance, game.outcomes["a"], sum(game.visits.values())))
    assert len(answers) == 1


def test_certain_digits_of_a_large_game_match_its_fraction():
    game, other = Game(*chains.grid(45)), Game(*chains.grid(45))
    assert naive.is_enclosed(game.duration.certified.mean, other.duration.mean)
    assert naive.is_enclosed(game.duration.certified.variance, other.duration.variance)
    median = game.duration.median
    assert game.duration.certified.cdf(median - 1) < F(1, 2) < game.duration.certified.cdf(median)


def test_long_runs_have_closed_forms():
    run = until.run(100).duration
    assert abs(run.median / run.mean - F("0.693147180559945")) < 1e-14
    assert until.run(10**4).duration.mean == (6**10**4 - 1) // 5


@pytest.mark.parametrize("name", ["DENSE", "MEMORY", "STEPS"])
def test_a_solution_past_a_limit_is_refused(monkeypatch, name):
    game = Game(*chains.grid(20))
    monkeypatch.setattr(limits, name, getattr(limits, name)._replace(most=5))
    with pytest.raises(LimitError) as refusal:
        _ = game.duration.mean
    assert refusal.value.limit == 5 < refusal.value.size


@pytest.mark.parametrize("scale", [1, 2**30, 2**58, 10**40])
@pytest.mark.parametrize("size", [1, 2**30, 2**60])
def test_the_product_with_a_vector_is_exact_at_any_length(scale, size):
    graph = Graph(index_array([0, 2, 3, 4]), index_array([1, 2, 0, 1]))
    weights = [2 * scale, 3 * scale, -5 * scale]
    pivots = [7 * scale, 6 * scale, 4 * scale]
    system = System(graph, index_array([0, 1, 2, 1]), weights, pivots)
    matrix = [[7, -2, -3], [5, 6, 0], [0, -3, 4]]
    x = [size, 1 - 2 * size, 3]
    expected = [scale * sum(a * b for a, b in zip(row, x, strict=True)) for row in matrix]
    assert ExactProduct(system).times(np.array(x)).tolist() == expected
