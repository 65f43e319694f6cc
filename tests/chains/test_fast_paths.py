"""Every question about a chain, on every path, against plain matrices of fractions."""

import dataclasses
import math
import random
from collections import Counter
from fractions import Fraction as F

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdice import Die, Game, Stop
from exactdice.proofs import solution
from exactdice.tuning import Tuning
from tests import naive
from tests.random_chains import ENDS, game_of, random_moves, reward
from tests.tunings import OTHER_WAY, tuned_at_random


def test_the_tests_move_every_threshold():
    assert set(OTHER_WAY) == {field.name for field in dataclasses.fields(Tuning)}


def places_after(dense, rolls):
    masses = {0: F(1)}
    for _ in range(rolls):
        later = Counter()
        for place, mass in masses.items():
            for chance, after in [(1, place)] if place in ENDS else dense.moves[place]:
                later[after] += mass * chance
        masses = later
    return masses


def check_moments(dense, game, is_kept):
    chance, first, second, earned = dense.answers(is_kept, reward)
    wait = game.duration
    mean = first / chance
    variance = second / chance - mean**2
    assert naive.is_enclosed(wait.certified.variance, variance)
    assert naive.is_enclosed(wait.certified.mean, mean)
    assert naive.is_enclosed(game.certified.expected(reward), earned / chance)
    assert (wait.mean, wait.variance, game.expected(reward)) == (mean, variance, earned / chance)
    assert game.total(lambda state, face: -2).variance == 4 * variance
    assert sum(game.visits.values()) == mean


@given(st.integers())
@settings(max_examples=70)
def test_outcomes_and_moments(seed):
    rng = random.Random(seed)
    moves = random_moves(rng)
    dense = naive.DenseGame(moves)
    chances = {
        end.outcome: dense.values(lambda state, face, after, end=end: after == end) for end in ENDS
    }
    with tuned_at_random(rng):
        game = game_of(moves)
        for outcome, chance in chances.items():
            assert naive.is_enclosed(game.certified.outcomes[outcome], chance[0])
            assert game.outcomes[outcome] == chance[0]
        never = 1 - sum(chance[0] for chance in chances.values())
        assert game.duration.never == never
        if never:
            assert game.duration.mean == math.inf
        else:
            check_moments(dense, game, lambda outcome: True)
        if chances["a"][0]:
            check_moments(dense, game_of(moves).given("a"), "a".__eq__)
        starts = {state: rng.randint(1, 3) for state in game.visits}
        for source in (game.start_at(Die(starts)), game_of(moves, Die(starts))):
            for outcome, chance in chances.items():
                mixed = sum(weight * chance[state] for state, weight in starts.items())
                assert source.outcomes[outcome] == F(mixed, sum(starts.values()))
        assert solution(game).status == "proved"


@pytest.mark.parametrize("traps", range(3))
@pytest.mark.parametrize("ends", range(1, 5))
def test_outcomes_for_each_count_of_ends_and_traps(ends, traps):
    def step(state, face):
        return state or (Stop(face) if face <= ends else face)

    sides = ends + traps
    game = Game(step, 0, {face: face for face in range(1, sides + 1)})
    total = sides * (sides + 1) // 2
    assert dict(game.outcomes) == {face: F(face, total) for face in range(1, ends + 1)}


@given(st.integers())
@settings(max_examples=70)
def test_chances_and_quantiles(seed):
    rng = random.Random(seed)
    moves = random_moves(rng, 6)
    dense = naive.DenseGame(moves)
    count = 30
    with tuned_at_random(rng):
        game = game_of(moves)
        pmfs = dense.pmfs(lambda outcome: True, count)
        if game.outcomes["a"] and rng.random() < 0.5:
            pmfs = [chance / game.outcomes["a"] for chance in dense.pmfs("a".__eq__, count)]
            game = game.given("a")
        wait = game.duration
        for n in rng.sample(range(count), 3):
            cdf = sum(pmfs[: n + 1])
            assert naive.is_enclosed(wait.certified.sf(n), 1 - cdf, 80)
            assert naive.is_enclosed(wait.certified.pmf(n), pmfs[n], 80)
            assert (wait.cdf(n), wait.pmf(n)) == (cdf, pmfs[n])
            if pmfs[n]:  # at the step, just below it, and half way up it
                for shortfall in (0, pmfs[n] / 10**20, pmfs[n] / 2):
                    assert wait.quantile(cdf - shortfall) == n
                if n + 1 < count and pmfs[n + 1]:
                    assert wait.quantile(cdf + pmfs[n + 1] / 10**20) == n + 1


@given(st.integers())
@settings(max_examples=30)
def test_where_a_conditioned_play_is(seed):
    rng = random.Random(seed)
    moves = random_moves(rng, 6)
    moves[0].append((1, ENDS[0]))
    dense = naive.DenseGame(moves)
    chances = dense.values(lambda state, face, after: after == ENDS[0])
    h = {state: chances[state] for state in range(len(moves))}
    h |= {end: end == ENDS[0] for end in ENDS}
    with tuned_at_random(rng):
        found = game_of(moves).given("a").after(3)
    for place, mass in places_after(dense, 3).items():
        assert found[place] == mass * h[place] / h[0]


@given(st.integers())
@settings(max_examples=50)
def test_where_the_play_is(seed):
    rng = random.Random(seed)
    moves = random_moves(rng, 6)
    dense = naive.DenseGame(moves)
    rows = dict(enumerate(dense.moves)) | {end: [(1, end)] for end in ENDS}
    classes = naive.closed_classes({i: [after for _, after in row] for i, row in rows.items()})
    passing = [i for i in rows if not any(i in part for part in classes)]
    matrix = [[(i == j) - sum(p for p, k in rows[j] if k == i) for j in passing] for i in passing]
    visits = dict(zip(passing, naive.solve(matrix, [i == 0 for i in passing]), strict=True))
    shares = {}
    for part in classes:
        chance = (0 in part) + sum(visits[i] * p for i in passing for p, k in rows[i] if k in part)
        if chance:
            shares |= {i: chance * x for i, x in naive.stationary(part, rows.get).items()}
    rolls = rng.choice([1, 5, 40])
    places = places_after(dense, rolls)
    with tuned_at_random(rng):
        game = game_of(moves)
        for certified, exact in (
            (game.certified.long_run, shares),
            (game.certified.after(rolls), places),
            (game.certified.visits, {i: x for i, x in visits.items() if x}),
        ):
            assert all(naive.is_enclosed(certified[i], x, 80) for i, x in exact.items())
        assert dict(game.long_run) == shares
        assert dict(game.after(rolls)) == places
        assert all(game.visits[i] == x for i, x in visits.items() if x)


@given(st.integers())
@settings(max_examples=50)
def test_a_total_is_the_outcome_of_the_game_that_keeps_count(seed):
    rng = random.Random(seed)
    moves, cap = random_moves(rng, 5), 5
    counting = naive.DenseGame(
        [
            [
                (
                    weight,
                    Stop(total + face) if after in ENDS else (total + face) * len(moves) + after,
                )
                if total + face < cap
                else (weight, Stop(cap))
                for face, (weight, after) in enumerate(row)
            ]
            for total in range(cap)
            for row in moves
        ]
    )
    with tuned_at_random(rng):
        game = game_of(moves)
        if game.duration.never == 0:
            total = game.total(lambda state, face: F(face, 2))
            n = rng.randrange(cap)
            chance = counting.values(lambda state, face, after: after == Stop(n))[0]
            assert total.pmf(F(n, 2)) == chance
