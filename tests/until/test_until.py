import pickle
from collections import Counter
from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from exactdice import DiceError, Die, Game, LimitError, Stop, until
from tests import naive

DICE = naive.loaded_dice(3, 3)
ROLLS = 5
z = sympy.Symbol("z")


def check_against_rows(game, weights, verdict):
    """verdict(rolls) is the Stop after these rolls, if any."""
    ended = Counter()
    for row, chance in naive.rows(weights, ROLLS):
        stops = ((n, verdict(row[:n])) for n in range(ROLLS + 1))
        ended[next(((n, stop.outcome) for n, stop in stops if stop), None)] += chance
    game = pickle.loads(pickle.dumps(game))
    for outcome, chance in game.outcomes.items():
        wait = game.given(outcome).duration
        assert all(wait.pmf(n) * chance == ended[n, outcome] for n in range(ROLLS + 1))
    assert game.duration.sf(ROLLS) == ended[None]


def check_against_plain_game(game, plain):
    ours, theirs = game.duration, plain.duration
    assert game.outcomes == plain.outcomes
    assert (ours.mean, ours.variance, ours.median) == (theirs.mean, theirs.variance, theirs.median)
    assert (ours.sf(17), ours.quantile(1)) == (theirs.sf(17), theirs.quantile(1))
    assert naive.is_enclosed(ours.certified.sf(7), theirs.sf(7))
    assert naive.is_enclosed(ours.certified.variance, theirs.variance)
    assert (ours.pgf() - theirs.pgf()).subs(z, sympy.Rational(2, 3)) == 0
    first = next(iter(plain.outcomes))
    for one, other in ((game, plain), (game.given(first), plain.given(first))):
        assert one.expected(lambda _, face: face) == other.expected(lambda _, face: face)


def tallying(weights, times, is_done):
    def step(counts, face):
        after = tuple(min(times, c + (f == face)) for f, c in zip(weights, counts, strict=True))
        return is_done(after, face) or after

    return Game(step, (0,) * len(weights), weights)


@given(DICE, st.data())
def test_patterns(weights, data):
    faces = st.lists(st.sampled_from(list(weights)), min_size=1, max_size=4).map(tuple)
    patterns = data.draw(st.lists(faces, min_size=1, max_size=3))

    def verdict(rolls):
        return next((Stop(x) for x in patterns if rolls[-len(x) :] == x), None)

    check_against_rows(until.pattern(*patterns, die=weights), weights, verdict)


@given(DICE, st.integers(1, 3))
def test_runs(weights, k):
    def verdict(rolls):
        return len(rolls) >= k and len(set(rolls[-k:])) == 1 and Stop(rolls[-1])

    check_against_rows(until.run(k, weights), weights, verdict)
    plain = Game(lambda last, face: verdict((*last, face)) or (*last, face)[-k:], (), weights)
    check_against_plain_game(until.run(k, weights), plain)


@given(DICE, st.integers(1, 3))
def test_counts(weights, k):
    face = min(weights)
    check_against_rows(
        until.count(k, weights, face), weights, lambda r: r.count(face) == k and Stop(face)
    )
    check_against_rows(
        until.count(k, weights), weights, lambda r: r and r.count(r[-1]) == k and Stop(r[-1])
    )
    plain = tallying(weights, k, lambda counts, face: k in counts and Stop(face))
    check_against_plain_game(until.count(k, weights), plain)


@given(DICE, st.integers(1, 3))
def test_collections(weights, k):
    game = until.collect(weights, k)
    check_against_rows(game, weights, lambda r: all(r.count(f) >= k for f in weights) and Stop())
    check_against_plain_game(game, tallying(weights, k, lambda c, _: min(c) == k and Stop()))


@given(DICE, st.integers(-1, 9))
def test_totals_and_ruin(weights, target):
    check_against_rows(
        until.total(target, weights), weights, lambda r: sum(r) >= target and Stop(sum(r))
    )
    moves = {face - 2: weight for face, weight in weights.items()}
    check_against_rows(
        until.ruin(target, 5, moves),
        moves,
        lambda r: not 0 < target + sum(r) < 5 and Stop(target + sum(r)),
    )


def test_symbolic_dice_work_in_every_rule():
    p = sympy.Symbol("p")
    for make in (
        lambda die: until.run(2, die),
        lambda die: until.count(2, die),
        lambda die: until.collect(die, 2),
        lambda die: until.total(3, die),
    ):
        symbolic, numeric = make({1: p, 2: 1 - p}), make({1: 1, 2: 2})
        for ask in (
            lambda g: g.duration.variance,
            lambda g: g.expected(lambda _, f: Fraction(f, 3)),
        ):
            assert ask(symbolic).subs(p, sympy.Rational(1, 3)) == sympy.Rational(ask(numeric))


def test_rules_use_their_structure():
    assert until.run(3, 10**9).duration.mean == 10**18 + 10**9 + 1
    assert (
        until.collect(100).expected(lambda _, f: f)
        == until.collect(100).duration.mean * Die(100).mean
    )
    assert until.run(2, 2**64).given(5).duration.mean == 2**64 + 1
    assert until.run(2, 2**64).given(5).outcomes == {5: 1}
    assert until.count(3, 365).given(7).duration.median == 88
    loaded = until.collect({face: 1 + face % 7 for face in range(60)}).duration
    assert loaded.cdf(loaded.median - 1) < Fraction(1, 2) <= loaded.cdf(loaded.median)


def test_text_patterns_match_faces_as_they_print():
    assert until.pattern("66").outcomes == {"66": 1}
    assert until.pattern("66").duration.mean == 42


@pytest.mark.parametrize(
    "make",
    [
        lambda: until.pattern([7]),
        lambda: until.pattern("HH"),
        lambda: until.pattern([]),
        lambda: until.pattern(),
        lambda: until.pattern(6, 6),
        lambda: until.count(2, face=7),
        lambda: until.run(0),
        lambda: until.collect(6, 0),
        lambda: until.total(5, ["H", "T"]),
        lambda: until.ruin(3, 0),
    ],
)
def test_bad_rules_are_refused(make):
    with pytest.raises(DiceError):
        make()


@pytest.mark.parametrize(
    "ask",
    [
        lambda: until.total(10**12),
        lambda: until.run(10**12),
        lambda: until.ruin(5, 10**12),
        lambda: until.collect(2**64).duration.mean,
        lambda: until.collect({face: 3**face for face in range(60)}).duration.mean,
    ],
)
def test_rules_that_are_too_large_are_refused(ask):
    with pytest.raises(LimitError):
        ask()


def test_a_list_stands_for_the_tuple_with_its_faces():
    race = until.pattern([6, 6], [1, 2])
    assert race.outcomes[[6, 6]] == race.outcomes[6, 6] == Fraction(6, 13)
    assert race.given([6, 6]).outcomes == {(6, 6): 1}
    pairs = Die(2).rolls(2)
    assert until.count(1, pairs, [1, 2]).duration.mean == 4
    assert until.pattern([[1, 2]], die=pairs).duration.mean == 4
