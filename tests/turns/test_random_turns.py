"""Small random games with turns, against recursion and against the same rules without a Turn."""

import math
import pickle
import random
from fractions import Fraction as F

import pytest

from exactdice import BestPlay, Choice, DiceError, Gain, Real, Stop, Swap, Turn
from exactdice.arith.precision import precision
from exactdice.games.turn_space import TurnSpace
from exactdice.proofs import solution
from tests.tunings import tuned, tuned_at_random
from tests.turns.naive_turns import TINY, RandomGame, Recursion, by_hand

pytestmark = pytest.mark.filterwarnings("ignore:these options are never allowed")


def positions(play):
    return [at for at in play.policy if len(at) == 3]


def some_discount(game, rng):
    if game.swaps or rng.random() < 0.6:
        return 1, {}
    discount = rng.choice([0, F(1, 2), F(9, 10)])
    return discount, {"discount": discount}


def mean_worth(play, game):
    """Return what `game` earns. A roll of the other player's counts against the first."""
    rolled = play.game
    mine = sum(v * (-1) ** isinstance(state, Swap) for state, v in rolled.visits.items())
    return rolled.outcomes.mean + rolled.expected() + game.settings["per_roll"] * mine


@pytest.mark.parametrize("is_unfolded", [False, True])
@pytest.mark.parametrize("seed", range(60))
def test_a_game_without_cycles_has_the_values_of_plain_recursion(seed, is_unfolded, monkeypatch):
    monkeypatch.setattr(TurnSpace, "must_unfold", lambda *_: is_unfolded)
    rng = random.Random(seed)
    game = RandomGame(seed)
    discount, more = some_discount(game, rng)
    naive = Recursion(game, discount)
    with tuned_at_random(rng):
        play = game.play(**more)
        assert abs(play.certified.value - naive.value(0)) < F(1, 10**30)
        assert play.value == naive.value(0)
        for at in positions(play):
            values = naive.values(*at)
            best = naive.best_of(game.dice[at[0]].player, values.values())
            assert abs(play.certified.value_at(at) - best) < F(1, 10**30)
            assert play.value_at(at) == best
            assert play.values(at) == values
            assert set(play.best(at)) == {label for label in values if values[label] == best}
            assert play.policy[at] in play.best(at)
            assert play.value_at(at[0]) == naive.value(at[0])
        if discount == 1:
            assert mean_worth(play, game) == naive.value(0)


@pytest.mark.parametrize("seed", range(25))
def test_rounded_values_enclose_the_exact_ones(seed):
    game = RandomGame(seed)
    naive = Recursion(game)
    with tuned(written_solution_bits=0, rounded_share=0, limb_hands=seed % 2 * 10**9):
        play = game.play()
        induction = play._adviser.induction
        for bits in (64, 300):
            with precision(2 * bits + 200):
                ball = induction.ball_at(0, bits)
                assert (ball * naive.value(0).denominator).contains(naive.value(0).numerator)
                assert ball.rad() < 2.0 ** (33 - bits)
        assert induction.exact.by_node[0] is None
        value = pickle.loads(pickle.dumps(play.certified.value))
        assert value.decimal(60) == Real(naive.value(0)).decimal(60)


@pytest.mark.parametrize("seed", range(25))
def test_advice_from_rounded_values_is_right_or_waits_for_the_exact_ones(seed):
    game = RandomGame(seed)
    naive = Recursion(game)
    with tuned(written_solution_bits=0, rounded_share=0):
        play = game.play()
        assert abs(play.certified.value - naive.value(0) - 1) > 0
        assert play._adviser.induction.rounded.bits == 120
        stored = pickle.dumps(play)
        for at in positions(play)[::7]:
            values = naive.values(*at)
            best = naive.best_of(game.dice[at[0]].player, values.values())
            fresh = pickle.loads(stored)
            assert set(fresh.best(at)) == {label for label in values if values[label] == best}
            if sum(abs(value - best) < F(1, 2**110) for value in values.values()) == 1:
                node = fresh._space.state_nodes[at[0]]
                assert fresh._adviser.induction.exact.by_node[node] is None


def answer(question, *arguments):
    try:
        return question(*arguments)
    except DiceError as error:
        return type(error)


@pytest.mark.parametrize("seed", range(50))
def test_a_game_with_cycles_has_the_values_of_its_rule_without_a_turn(seed):
    rng = random.Random(seed)
    game = RandomGame(seed, has_cycles=True)
    discount, more = some_discount(game, rng)
    never = {}
    if discount == 1:
        never = {"never": rng.choice([0, F(1, 2), -2])}
    plain = by_hand(game, discount, **never)
    with tuned_at_random(rng):
        play = game.play(**more, **never)
        value = answer(lambda: play.value)
        assert value == answer(lambda: plain.value)
        if isinstance(value, F):
            assert abs(play.certified.value - value) < F(1, 10**30)
        if discount != 0:
            for at in positions(play):
                assert answer(play.values, at) == answer(plain.values, at)
        if isinstance(value, F) and discount == 1 and play.game.duration.never == 0:
            assert mean_worth(play, game) == value


@pytest.mark.parametrize("seed", range(20))
def test_the_mean_gain_is_that_of_a_turn(seed):
    rolls = 1 + seed % 3
    game = RandomGame(seed, has_cycles=True, only_rolls=rolls)
    step = game.step
    game.step = lambda state, face: without_stops(step(state, face))
    with tuned_at_random(random.Random(seed)):
        assert game.play(average=True).value == rolls * by_hand(game, average=True).value


def without_stops(target):
    """Return a target in which a Stop pays its outcome, and starts the game again."""
    if isinstance(target, Stop):
        return Gain(target.outcome, 0)
    if isinstance(target, Gain):
        return Gain(target.amount, without_stops(target.then))
    if isinstance(target, Choice):
        return Choice({label: without_stops(then) for label, then in target.options.items()})
    return target


@pytest.mark.parametrize("seed", range(12))
def test_the_answers_about_a_turn_are_proved(seed):
    game = RandomGame(seed, has_cycles=seed % 2, only_rolls=2)
    step = game.step
    more = [{}, {"discount": F(3, 4)}, {"average": True}][seed % 3]
    if "average" in more:
        game.step = lambda state, face: without_stops(step(state, face))
    play = game.play(**more)
    assert solution(play).status == "proved"
    if play.value not in (math.inf, -math.inf):
        assert solution(play, value=play.value + TINY).status == "failed"


@pytest.mark.parametrize("hands", [0, 10**9])
def test_a_near_tie_is_no_tie(hands):
    """Only from a pair of sixes does a six cost a little more."""

    def step(state, hand):
        if state == "start":
            return hand
        return Stop(len(set(hand)) + (state[0] == 6) * TINY * hand.count(6))

    with tuned(limb_hands=hands):
        play = BestPlay(step, "start", Turn(2, rolls=2), minimize=True)
        assert play.best(((5, 6), 1, (5, 6))) == ((5,), (6,), ())
        assert play.best(((6, 6), 1, (5, 6))) == ((5,),)
        assert play.value_at((6, 6)) > play.value_at((5, 6)) == 2 - F(11, 36)


@pytest.mark.filterwarnings("ignore:at the choice")
@pytest.mark.parametrize("seed", range(20))
def test_several_players_get_what_their_rule_without_a_turn_gives(seed):
    game = RandomGame(seed, has_cycles=seed % 4 == 0, players=3)
    plain = by_hand(game)
    play = game.play()
    value = answer(lambda: play.value)
    assert value == answer(lambda: plain.value)
    if isinstance(value, tuple):
        for at in positions(play):
            assert play.values(at) == plain.values(at)
            assert play.policy[at] == plain.policy[at]
        assert play.game.expected() == plain.game.expected()
        assert play.game.outcomes == plain.game.outcomes
