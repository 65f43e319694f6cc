"""The methods for totals and for the long run that keep large games quick."""

import math
import pickle
import random
from collections import Counter
from fractions import Fraction as F

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdice import Die, Game, Stop, until
from exactdice.chains import laps, layered_law, stationary
from exactdice.linalg import Solver
from tests import naive
from tests.random_chains import ENDS, game_of, random_moves
from tests.tunings import NEVER, tuned, tuned_at_random


def sixes(state, face):
    return face == 6


def test_the_sixes_on_the_way_to_a_total(monkeypatch):
    monkeypatch.setattr(layered_law, "ChainLaw", None)
    target = 90
    counts = {so_far: {0: F(1)} for so_far in range(target, target + 6)}
    for so_far in reversed(range(target)):
        counts[so_far] = Counter()
        for face in range(1, 7):
            for count, chance in counts[so_far + face].items():
                counts[so_far][count + (face == 6)] += chance / 6
    expected = Die(counts[0])
    total = until.total(target).total(sixes)
    assert [total.pmf(k) for k in range(20)] == [expected[k] for k in range(20)]
    assert (total.median, total.quantile(1)) == (expected.median, 15)
    assert total.quantile(expected.cdf(7)) == 7
    assert Die(total) == expected
    with tuned(written_bits=0):
        chance = until.total(target).total(sixes).certified.pmf(12)
    assert naive.is_enclosed(chance, expected[12])
    assert pickle.loads(pickle.dumps(chance)) == expected[12]


@given(st.integers())
@settings(max_examples=100)
def test_layers_agree_with_the_chain_of_delays(seed):
    rng = random.Random(seed)
    moves = random_moves(rng, 6)
    moves[0].append((1, ENDS[0]))
    amounts = [[rng.choice([0, 0, 0, 1, F(3, 2)]) for _ in row] for row in moves]
    is_conditioned = rng.random() < 0.4

    def total():
        game = game_of(moves)
        if is_conditioned:
            game = game.given("a")
        return game.total(lambda state, face: amounts[state][face])

    def answers(wait):
        quantiles = [wait.quantile(p) for p in ("1%", "60%", 1)]
        return [wait.sf(x) for x in points], wait.pmf(1), wait.never, quantiles

    points = [0, F(1, 2), 1, 4, 30]
    with tuned(layered_nodes=NEVER):
        plain = total()
        if plain.sf(30) - plain.never > F(1, 100) or F(39, 100) < plain.never < F(40, 100):
            return  # its quantiles may be very far
        expected = answers(plain)
    with tuned_at_random(rng, layered_nodes=0, layered_fill=-1):
        layered = total()
        for x in points:
            assert naive.is_enclosed(layered.certified.sf(x), plain.sf(x), 80)
        assert naive.is_enclosed(layered.certified.never, plain.never)
        assert answers(layered) == expected


@pytest.mark.parametrize("die", [6, {1: 1, 2: 2, 5: 7}, {1: 3, -1: 2, 2: 1}])
def test_a_short_long_run_needs_no_elimination(monkeypatch, die):
    monkeypatch.setattr(Solver, "exact", None)
    monkeypatch.setattr(laps, "balanced_flow", None)
    size = 1_000
    assert Game(lambda s, f: (s + f) % size, 0, die).long_run == Die(range(size))


def assert_stationary(shares, step, die_of):
    later = Counter()
    for state, share in shares.items():
        for face, chance in die_of(state).items():
            later[step(state, face)] += share * chance
    assert later == dict(shares)


@pytest.mark.parametrize("faces", [[0, 1, 2, 3], [4, 2, 1], [1, -1, 2]])
def test_a_ring_with_jails_and_loaded_dice(monkeypatch, faces):
    size = 520
    if min(faces) >= 0:
        monkeypatch.setattr(Solver, "exact", None)

    def step(square, face):
        landed = (square + face) % size
        return 10 if landed in (200, 411) else landed

    def die_of(square):
        return Die({face: 1 + square * face % 3 for face in faces})

    game = Game(step, 0, die_of)
    assert naive.is_enclosed(game.certified.long_run[77], game.long_run[77])
    assert_stationary(game.long_run, step, die_of)


@given(st.integers())
def test_laps_in_any_class(seed):
    rng = random.Random(seed)
    size = rng.randint(2, 8)
    moves = []
    for state in range(size):
        targets = [(state + 1) % size, *rng.choices(range(size), k=rng.randint(0, 3))]
        moves.append([(rng.randint(1, 2 ** rng.choice([2, 200])), target) for target in targets])
    dense = naive.DenseGame(moves)
    shares = naive.stationary(list(range(size)), dense.moves.__getitem__)
    moves.append([(1, 0), (2, Stop())])
    with pytest.MonkeyPatch.context() as patch, tuned(guessed_class_nodes=0, lap_width=NEVER):
        patch.setattr(stationary.CycleVisits, "_short_flow", lambda self: None)
        game = game_of(moves, size)
        assert all(game.long_run[state] == share / 3 for state, share in shares.items())
        assert game.certified.long_run[size - 1] == shares[size - 1] / 3
    assert math.isinf(game.duration.mean)


def test_a_long_search_hands_over_to_the_chain_of_delays():
    def step(place, face):
        if place == 59 and face == 6:
            return Stop()
        return (place + face) % 60

    def reward(place, face):
        return 1000 * (place == 7 and face == 1) + (place % 5 == 0 and face == 6)

    with tuned(layered_nodes=NEVER):
        median = Game(step).total(reward).median
    layers = []
    with pytest.MonkeyPatch.context() as patch:
        certified_sf = layered_law.LayeredLaw.certified_sf

        def counting(law, n):
            layers.append(n)
            return certified_sf(law, n)

        patch.setattr(layered_law.LayeredLaw, "certified_sf", counting)
        assert Game(step).total(reward).median == median
    assert 0 < len(layers) < median // 4


@pytest.mark.parametrize("is_bounded", [False, True])
def test_a_layered_total_serves_sums_and_generating_functions(is_bounded):
    def step(rolls, face):
        if face == 1 or (is_bounded and rolls == 3):
            return Stop()
        return (rolls + 1) % 4

    def answers():
        total = Game(step).total(sixes)
        capped = total.capped(50)
        return total.pgf(), (total + total).pmf(2), capped.mean, (2 * total + 1).variance

    with tuned(layered_nodes=NEVER):
        expected = answers()
    with tuned(layered_nodes=0, layered_fill=-1):
        assert answers() == expected
