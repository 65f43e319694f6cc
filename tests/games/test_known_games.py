"""Classic puzzles with known answers."""

import math
from fractions import Fraction
from string import ascii_uppercase

import pytest
import sympy

from exactdice import Die, Game, Stop, until

p = sympy.Symbol("p")
COIN = Die({"H": p, "T": 1 - p})


@pytest.mark.parametrize(
    ("game", "mean"),
    [
        (until.pattern([6, 6]), "42"),
        (until.pattern("ABRACADABRA", die=list(ascii_uppercase)), "3670344487444778"),
        (until.run(3), "43"),
        (until.count(3), "4084571/559872"),
        (until.count(3, face=6), "18"),
        (until.collect(), "147/10"),
        (until.collect(dict(enumerate([1, 3, 2, 2, 2, 2]))), "13567/770"),
        (until.collect("2d6"), "769767316159/12574325400"),
        (until.ruin(3, 10).given(10), "91/3"),
    ],
    ids=str,
)
def test_means_of_the_ready_rules(game, mean):
    assert game.duration.mean == Fraction(mean)


def test_other_answers_of_the_ready_rules():
    assert until.pattern("HHT", "TTT", die=["H", "T"]).outcomes["HHT"] == Fraction(7, 10)
    assert until.collect().duration.quantile(0.95) == 27
    assert until.total(13).outcomes[13] == Fraction(3647371105, 13060694016)
    assert until.ruin(3, 10).outcomes[10] == Fraction(3, 10)
    assert until.ruin(3, 10).duration.variance == 392


def test_large_ones():
    straight = until.pattern(range(1, 7)).duration
    assert float(straight.cdf(10_000)) == pytest.approx(0.192855678, abs=1e-9)
    assert float(until.collect("3d6").duration.mean) == pytest.approx(338.453085544, abs=1e-9)
    assert float(until.collect(100).duration.mean) == pytest.approx(518.737751764, abs=1e-9)


def test_until_a_six_given_that_every_roll_was_even():
    game = Game(lambda _, face: Stop(face == 6) if face % 2 or face == 6 else 0)
    assert game.given(True).duration.mean == Fraction(3, 2)


def test_craps():
    def craps(point, total):
        if point:
            return Stop("win") if total == point else Stop("lose") if total == 7 else point
        return Stop("win") if total in (7, 11) else Stop("lose") if total in (2, 3, 12) else total

    game = Game(craps, 0, "2d6")
    assert (game.outcomes["win"], game.duration.mean) == (Fraction(244, 495), Fraction(557, 165))


def test_tennis():
    def tennis(score, server_wins):
        a, b = score[0] + server_wins, score[1] + (not server_wins)
        if max(a, b) >= 4 and abs(a - b) >= 2:
            return Stop(a > b)
        return (3, 3) if a == b == 4 else (a, b)

    assert Game(tennis, (0, 0), {True: 3, False: 2}).outcomes[True] == Fraction(29889, 40625)


def test_the_ladder():
    sides = [4, 6, 8, 10, 12, 20]

    def climb(rung, face):
        return 0 if face < sides[rung] else Stop() if rung == 5 else rung + 1

    wait = Game(climb, 0, sides.__getitem__).duration
    assert wait.mean == 597860
    assert wait.cdf(wait.median - 1) < Fraction(1, 2) <= wait.cdf(wait.median)


def test_an_exploding_die():
    game = Game(lambda _, face: 0 if face == 6 else Stop())
    assert game.expected(lambda _, face: face) == Fraction(21, 5)


def test_with_a_symbol():
    assert until.pattern("HH", die=COIN).duration.mean == (1 + p) / p**2
    game = Game(
        lambda first, f: f if not first else "" if first == f else Stop(first + f), "", COIN
    )
    assert game.outcomes["HT"] == sympy.Rational(1, 2)
    assert sympy.cancel(game.duration.mean - 1 / (p * (1 - p))) == 0


def test_a_game_that_may_not_end():
    game = Game(lambda s, face: Stop(face == 1) if s == 0 and face < 3 else "stuck")
    wait = game.duration
    assert (wait.never, wait.mean, wait.variance, wait.median) == (Fraction(2, 3), *[math.inf] * 3)
    assert wait.quantile("1/3") == 1
    assert game.outcomes == {True: Fraction(1, 6), False: Fraction(1, 6)}
    assert not isinstance(game.outcomes, Die)
    assert game.given(True).duration.mean == 1


def test_a_game_that_never_ends():
    game = Game(lambda state, face: state)
    assert (game.duration.never, game.duration.cdf(10**30), game.duration.pgf()) == (1, 0, 0)
    assert (game.outcomes, game.outcomes["x"], game.duration.quantile(0)) == ({}, 0, 0)
