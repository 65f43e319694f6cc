"""The enclosures for long weights, against plain matrices of fractions."""

import random
from fractions import Fraction as F

import gmpy2
import pytest
from flint import arb
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdice import UndecidedError, until
from exactdice.arith.convert import fraction, from_ball, to_ball
from exactdice.arith.precision import precision
from exactdice.linalg import Solver, System, Vector, balls_of
from exactdice.linalg.float_solvers import FloatsFail
from exactdice.linalg.gth import GthFactors, TooDense
from exactdice.linalg.truncated import TruncatedSystem
from tests import naive
from tests.tunings import tuned

BITS = 100


def random_system(rng, rarity):
    """Return a system with rows of very different lengths, whose exits are so many bits lighter."""
    size = rng.randint(1, 7)
    rows = []
    pivots = []
    for node in range(size):
        bits = rng.choice([3, 70, 400, 1200])
        others = [target for target in range(size) if target != node]
        targets = rng.choices(others, k=rng.randint(0, 3) * bool(others))
        lengths = [rng.choice([2, bits, bits]) + rarity for _ in targets]
        row = [(j, 1 + rng.getrandbits(n)) for j, n in zip(targets, lengths, strict=True)]
        rows.append(row)
        pivots.append(sum(weight for _, weight in row) + 2**bits + rng.getrandbits(bits))
    return System.of_rows(rows, pivots)


def naive_solution(system, right, transposed):
    matrix = [[0] * system.size for _ in range(system.size)]
    for node in range(system.size):
        matrix[node][node] = system.pivots[node]
        for target, weight in system.row(node):
            matrix[node][target] -= weight
    if transposed:
        matrix = [list(column) for column in zip(*matrix, strict=True)]
    return naive.solve(matrix, right)


def factors_of(system, most_steps=10**6):
    labels = system.graph.condensation.labels
    nodes = range(system.size)
    components = [[i for i in nodes if labels[i] == label] for label in sorted(set(labels))]
    return GthFactors(system, components, BITS, most_steps)


def error_of(ball, value):
    """Return the radius of a ball, which must hold the value."""
    radius = fraction(from_ball(ball.rad()))
    assert abs(fraction(from_ball(ball)) - value) <= radius
    return radius


@given(st.integers(), st.sampled_from([0, 60, 2000]), st.booleans())
def test_elimination_gets_the_leading_digits_of_every_entry(seed, rarity, transposed):
    rng = random.Random(seed)
    system = random_system(rng, rarity)
    right = [F(rng.randint(0, 5), 3) for _ in range(system.size)]
    # The balls have more bits than the floats, so that only the bound can cover the roundings.
    with precision(4 * BITS):
        found = factors_of(system).solve(list(map(to_ball, right)), None, transposed=transposed)
    for ball, value in zip(found.balls, naive_solution(system, right, transposed), strict=True):
        assert error_of(ball, value) <= value / 2**BITS


@given(st.integers(), st.sampled_from([0, 20]), st.booleans())
def test_cut_weights_give_digits_in_the_scale_of_each_row(seed, rarity, transposed):
    rng = random.Random(seed)
    system = random_system(rng, rarity)
    scales = system.pivots
    right = [F(rng.randint(-5, 5), 3) * scale ** (not transposed) for scale in scales]
    with precision(4 * BITS):
        truncated = TruncatedSystem(system, system.graph.condensation.labels, BITS)
        found = truncated.solve(list(map(to_ball, right)), None, transposed=transposed)
    values = naive_solution(system, right, transposed)
    for ball, value, scale in zip(found.balls, values, scales, strict=True):
        assert error_of(ball, value) * scale**transposed <= F(1, 2**BITS)


@given(st.integers(), st.sampled_from([5, BITS + 5]), st.booleans(), st.booleans())
@settings(max_examples=100)
def test_the_error_of_a_right_side_is_carried(seed, given_bits, transposed, is_cut):
    rng = random.Random(seed)
    system = random_system(rng, 0)
    middles = [rng.randint(-2, 5) for _ in range(system.size)]
    side = rng.choice([-1, 1])
    corner = [middle + F(side, 2**given_bits) for middle in middles]
    method = factors_of(system)
    if is_cut:
        method = TruncatedSystem(system, system.graph.condensation.labels, BITS)
    with precision(4 * BITS):
        right = [arb(middle, 2.0**-given_bits) for middle in middles]
        found = method.solve(right, None, transposed=transposed)
    for ball, value in zip(found.balls, naive_solution(system, corner, transposed), strict=True):
        error_of(ball, value)


def rare_ring(size):
    rows = [[((node + 1) % size, 2**300), ((node + 2) % size, 3**200)] for node in range(size)]
    return System.of_rows(rows, [2**300 + 3**200 + 1] * size)


def test_cut_weights_give_up_where_the_exits_vanish():
    system = rare_ring(5)
    truncated = TruncatedSystem(system, system.graph.condensation.labels, BITS)
    with pytest.raises(FloatsFail):
        truncated.solve([arb(1)] * 5, None, transposed=False)
    with tuned(array_moves=0):
        found = Solver(system).balls.enclosed(Vector([1] * 5), None, BITS, transposed=False)
    assert all(error_of(ball, 1) < F(1, 2**BITS) for ball in balls_of(found))


def test_elimination_keeps_to_its_steps():
    with pytest.raises(TooDense):
        factors_of(rare_ring(30), most_steps=50)


def test_the_settings_of_gmpy2_neither_count_nor_change():
    with gmpy2.context(precision=5, round=gmpy2.RoundDown, emax=10, trap_inexact=True) as own:
        before = repr(own)
        with precision(4 * BITS):
            found = factors_of(rare_ring(5)).solve([arb(1)] * 5, None, transposed=False)
        assert repr(gmpy2.get_context()) == before
    assert all(error_of(ball, 1) < F(1, 2**BITS) for ball in found.balls)


def test_a_division_at_another_precision_is_refused(monkeypatch):
    class CoarseContext:
        def __init__(self, precision):
            self._context = context(precision=precision)
            self.div = context(precision=53).div

        def __getattr__(self, name):
            return getattr(self._context, name)

    context = gmpy2.context
    monkeypatch.setattr(gmpy2, "context", CoarseContext)
    game = until.ruin(1, 40, {1: 3 * 10**100 + 1, -1: 10**100})
    with pytest.raises(UndecidedError, match=r"gmpy2 2\.3"):
        game.certified.visits[1].decimal(30)
