"""Certified answers whose fractions are long, and are not worked out."""

import math
import pickle
import random
from fractions import Fraction as F
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdice import BestPlay, Choice, DiceError, Gain, Game, Real, Stop, until
from exactdice.chains import ExactStepper, duration
from exactdice.decisions.lazy_solution import LazySolution
from exactdice.linalg import Solver, ball_solver
from exactdice.reals import as_fraction, vocabulary
from tests import naive
from tests.benchmarks import growth
from tests.random_chains import game_of, random_moves, reward
from tests.tunings import NEVER, tuned, tuned_at_random


@pytest.fixture
def without_fractions(monkeypatch):
    monkeypatch.setattr(Solver, "exact", None)
    monkeypatch.setattr(ExactStepper, "advance", None)


@pytest.mark.usefixtures("without_fractions")
@pytest.mark.parametrize("n", [70, 100])
def test_the_resampling_chain(n):
    means = [0.0]
    for k in range(1, n + 1):
        chances = [math.comb(k, j) * (n - 1) ** j / n**k for j in range(k + 1)]
        onward = sum(chance * mean for chance, mean in zip(chances, means, strict=False))
        means.append((1 + onward) / (1 - chances[k]))
    game = Game(*growth.resampling(n))
    wait = game.duration.certified
    assert float(wait.mean) == pytest.approx(means[n], rel=1e-11)
    # It is the longest of n geometric waits.
    tails = [1 - (1 - (1 - 1 / n) ** t) ** n for t in range(50 * n)]
    squares = sum((2 * t + 1) * tail for t, tail in enumerate(tails))
    assert float(wait.variance) == pytest.approx(squares - means[n] ** 2, rel=1e-9)
    assert float(wait.sf(300)) == pytest.approx(tails[300], rel=1e-11)
    assert wait.median == next(t for t, tail in enumerate(tails) if tail <= 0.5)
    assert naive.is_enclosed(game.certified.after(30)[n], F(n - 1, n) ** (30 * n))
    assert naive.is_enclosed(game.certified.visits[n], 1 / (1 - F(n - 1, n) ** n))


@pytest.mark.usefixtures("without_fractions")
@pytest.mark.parametrize("array_moves", [0, NEVER])
def test_tiny_chances_in_cycles(array_moves):
    odds = 2**2000
    with tuned(array_moves=array_moves, long_ball_bits=NEVER):
        answers = until.ruin(2, 8, {1: 1, -1: odds}).certified
        assert answers.outcomes[8] > 0
        assert naive.is_enclosed(answers.outcomes[8], F(odds**2 - 1, odds**8 - 1))
        assert until.ruin(1, 8, {1: odds, -1: 1}).certified.outcomes[8].decimal(3) == "0.999"
        ring = Game(lambda s, f: Stop() if f == 0 else (s + f) % 9, 0, {0: 1, 1: odds, 2: odds})
        assert naive.is_enclosed(ring.duration.certified.mean, 2 * odds + 1)
        walls = Game(lambda s, f: min(7, max(0, s + f)), 0, {1: odds, -1: 1})
        assert naive.is_enclosed(walls.certified.long_run[6], F(odds**6 * (odds - 1), odds**8 - 1))


@pytest.mark.usefixtures("without_fractions")
def test_a_far_tail_with_long_weights():
    die = {0: 2**1990, 1: 2**2000 + 1, 2: 3**1200}
    wait = Game(lambda s, f: Stop() if f == 0 else (s + f) % 30, 0, die).duration.certified
    log_of_tail = 10**9 * math.log1p(-die[0] / sum(die.values()))
    assert float(wait.sf(10**9) ** F(1, 10**6)) == pytest.approx(math.exp(log_of_tail / 10**6))


@pytest.mark.usefixtures("without_fractions")
def test_where_a_conditioned_play_is_without_its_transform():
    up = 2**900 + 1
    down = 2**901
    ratio = F(down, up)
    found = until.ruin(3, 20, {1: up, -1: down}).given(20).certified.after(1)[4]
    assert naive.is_enclosed(found, F(up, up + down) * (ratio**4 - 1) / (ratio**3 - 1))


def test_best_play_with_long_weights():
    def step(state, face):
        return Choice({"on": Gain(face, (state + face) % 7), "off": Stop(0)}) if face else Stop(0)

    def die(state):
        return {0: 3 ** (900 + state), 1: 2**1430, 2: 5**600 + state}

    value = BestPlay(step, 0, die).certified.value
    assert naive.is_enclosed(value, BestPlay(step, 0, die).value)


def test_the_route_goes_by_length_and_not_by_states():
    wide = Game(lambda s, f: Stop(s % 3 == 0) if s else f, 0, lambda s: 2 if s else 3_000)
    assert as_fraction(wide.certified.outcomes[True]) == F(1, 3)
    narrow = until.ruin(2, 4, {1: 2**5000, -1: 2**5000 + 1})
    chance = narrow.certified.outcomes[4]
    assert as_fraction(chance) is None
    assert chance == narrow.outcomes[4]
    assert naive.is_enclosed(pickle.loads(pickle.dumps(chance)), narrow.outcomes[4])


def test_a_tie_is_decided_with_long_weights():
    game = until.ruin(5, 10, {1: 3**900, -1: 3**900, 0: 1})
    assert game.certified.outcomes[10].decimal(3) == "0.500"


def test_wald_needs_no_exact_mean():
    game = until.collect(10**5 + 1)
    earned = game.certified.expected(lambda state, face: 2)
    assert as_fraction(earned) is None
    assert float(earned) == pytest.approx(2 * sum((10**5 + 1) / k for k in range(1, 10**5 + 2)))


@given(st.integers())
@settings(max_examples=40)
def test_rows_of_very_different_lengths(seed):
    rng = random.Random(seed)
    moves = []
    for row in random_moves(rng, 5):
        bits = rng.choice([1, 300, 1000])
        moves.append([(1 + rng.getrandbits(rng.choice([2, bits, bits])), to) for _, to in row])
    moves[0].append((1, Stop("a")))
    chance, first, second, earned = naive.DenseGame(moves).answers("a".__eq__, reward)
    exact = game_of(moves).given("a")
    places = exact.after(2)
    tail = exact.duration.sf(7)
    with tuned_at_random(rng, written_bits=0, written_after_moves=0, exact_steps=0):
        assert naive.is_enclosed(game_of(moves).certified.outcomes["a"], chance)
        game = game_of(moves).given("a")
        wait = game.duration.certified
        assert naive.is_enclosed(wait.mean, first / chance)
        assert naive.is_enclosed(wait.variance, second / chance - (first / chance) ** 2)
        assert naive.is_enclosed(game.certified.expected(reward), earned / chance)
        assert naive.is_enclosed(wait.sf(7), tail)
        found = game.certified.after(2)
        assert list(found) == list(places)
        assert all(naive.is_enclosed(found[place], places[place]) for place in places)


def ring_with_choices(odds):
    """Go round a ring with one of two loaded dice, each of which may end the play."""

    def options(place):
        return {"steady": (place, 1), "bold": (place, 2)}

    def die(state):
        place, stride = state
        return {0: odds // 7 + place, stride: odds + stride * place, 5: stride * odds // 3, 6: 1}

    def step(state, face):
        place, _ = state
        return Gain(place * face % 4, Choice(options, at=(place + face) % 11))

    def stopping_step(state, face):
        if face == 0:
            return Stop()
        return step(state, face)

    return step, stopping_step, die


@pytest.mark.parametrize("is_average", [False, True])
def test_floats_choose_among_long_weights(monkeypatch, is_average):
    step, stopping_step, die = ring_with_choices(3**1500)
    if not is_average:
        step = stopping_step
    with tuned(written_bits=NEVER, written_solution_bits=NEVER):
        exact = BestPlay(step, (0, 1), die, average=is_average)
        value = exact.value
        policy = dict(exact.policy)
    monkeypatch.setattr(Solver, "exact", None)
    monkeypatch.setattr(LazySolution, "_solve", None)
    play = BestPlay(step, (0, 1), die, average=is_average)
    assert naive.is_enclosed(play.certified.value, value)
    assert dict(play.policy) == policy


def test_a_round_answer_with_a_long_estimate_serves_as_its_fraction():
    die = {1: 7**400 + 1, -1: 7**400 + 1, 0: 1}

    def step(place, face):
        if place + face in (0, 20):
            return Stop(place + face)
        return place + face

    half = Game(step, 10, die).certified.outcomes[20]
    assert as_fraction(half) is None
    assert ((half / 2) ** F(1, 2)).decimal(3) == "0.500"
    assert half**5 == F(1, 32)
    assert 2 ** (2 * half) == 2
    assert 1 / (1 + half**3) == F(8, 9)
    assert (1 + half) ** F(1, 3) != F(8, 7)
    assert until.ruin(1, 3, {1: half, -1: 1 - half}).outcomes[3] == F(1, 3)
    thirds = {1: half, 2: 1}
    for rule in (partial(until.total, 5), partial(until.run, 3), partial(until.pattern, (1, 2, 1))):
        assert rule(die=thirds).duration.mean == rule(die={1: 1, 2: 2}).duration.mean
        assert rule(die=thirds).duration.sf(4) == rule(die={1: 1, 2: 2}).duration.sf(4)
    assert Real("erf(7 / 2)") == Real(vocabulary.call("erf", [(7 * half)._form]))
    with pytest.raises(DiceError, match="not irrational ones"):
        _ = until.ruin(1, 3, {1: half, -1: Real("pi")}).duration.mean


def test_far_tails_keep_to_a_recurrence_that_is_quick(monkeypatch):
    def step(place, face):
        if place + face == 50:
            return Stop()
        if place + face <= 0:
            return -1
        return place + face

    monkeypatch.setattr(duration, "ball_of_playing", None)
    wait = Game(step, 10, {1: 3**400, -1: 3**400 + 1}).duration.certified
    # The tail of a nearly fair walk between walls falls by cos(pi / 50) with each roll.
    ratio = wait.pmf(10**9 + 2) / wait.pmf(10**9)
    assert float(ratio) == pytest.approx(math.cos(math.pi / 50) ** 2, rel=1e-12)
    assert wait.sf(10**100) > F(2, 3)


def test_a_system_too_dense_to_eliminate_still_gives_its_digits(monkeypatch):
    """Floats cannot see the exit of this ring, and elimination is allowed no step."""
    odds = 10**17
    monkeypatch.setattr(ball_solver, "_STEPS_OF_A_MOVE", 0)
    with tuned(written_nodes=0, gth_steps=0):
        ring = Game(lambda s, f: Stop() if f == 0 else (s + f) % 9, 0, {0: 1, 1: odds, 2: odds})
        assert naive.is_enclosed(ring.duration.certified.mean, 2 * odds + 1)
        ones = ring.total(lambda state, face: face == 1)
        with tuned(layered_nodes=0, layered_fill=-1):
            assert naive.is_enclosed(ones.certified.sf(2), F(odds, odds + 1) ** 3)
