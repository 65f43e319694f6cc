"""Discounts, mean rewards and horizons, against trying every policy."""

import itertools
import math
import pickle
import random
from fractions import Fraction as F

import numpy
import pytest
import scipy.sparse
import sympy

from exactdice import BestPlay, Choice, DiceError, DiceWarning, Gain, LimitError, Stop, Swap
from exactdice.decisions.lazy_solution import LazySolution
from exactdice.decisions.policy_evaluation import PolicyChain
from exactdice.linalg import Solver
from exactdice.proofs import solution
from tests import naive
from tests.tunings import tuned, tuned_at_random

MACHINE = [[[0.9, 0.1], [0, 1]], [[1, 0], [0.75, 0.25]]], [[10, 6], [2, -5]]
FOREST = [[[0.1, 0.9, 0], [0.1, 0, 0.9], [0.1, 0, 0.9]], [[1, 0, 0]] * 3], [[0, 0], [0, 1], [4, 2]]


@pytest.mark.parametrize(
    ("arrays", "discount", "values", "mean"),
    [
        (MACHINE, 0.95, [F(57200, 343), F(51200, 343)], F(140, 17)),
        (FOREST, 0.9, [F("26.244"), F("29.484"), F("33.484")], F(81, 25)),
    ],
)
def test_known_processes(arrays, discount, values, mean):
    P, R = arrays
    sparse = [scipy.sparse.csr_array(numpy.array(matrix)) for matrix in P]
    by_move = [[[R[s][a]] * len(R) for s in range(len(R))] for a in range(len(P))]
    layouts = [
        (P, R),
        (numpy.array(P), numpy.array(R, float)),
        (numpy.array(P, numpy.float32), scipy.sparse.csr_matrix(numpy.array(R))),
        (sparse, by_move),
        (tuple(map(scipy.sparse.dok_matrix, sparse)), list(map(scipy.sparse.coo_array, by_move))),
    ]
    for layout in layouts:
        play = BestPlay.from_arrays(*layout, discount=discount)
        assert [play.value_at(state) for state in range(len(R))] == values
        assert BestPlay.from_arrays(*layout, average=True).value == mean


def random_arrays(rng):
    """Rows with few targets make periodic chains, several recurrent classes, and ties."""
    size, actions = rng.randint(1, 4), rng.randint(1, 3)
    P = []
    for _ in range(actions):
        rows = []
        for _ in range(size):
            targets = rng.choices(range(size), k=rng.choice([1, 1, 2, 3]))
            rows.append([F(targets.count(t), len(targets)) for t in range(size)])
        P.append(rows)
    R = [[[F(rng.randint(-3, 3), rng.choice([1, 2])) for _ in row] for row in m] for m in P]
    means = [[sum(map(F.__mul__, P[a][s], R[a][s])) for a in range(actions)] for s in range(size)]
    return P, R, means


def discounted_values(rows, rewards, discount):
    matrix = [[(i == j) - discount * p for j, p in enumerate(row)] for i, row in enumerate(rows)]
    return naive.solve(matrix, rewards)


def mean_rewards(rows, rewards):
    """(1 - d) times the discounted value tends to it, and it is a short fraction."""
    gap = F(1, 10**40)
    return [(gap * v).limit_denominator(10**12) for v in discounted_values(rows, rewards, 1 - gap)]


def under(policy, P, means):
    return [P[a][s] for s, a in enumerate(policy)], [means[s][a] for s, a in enumerate(policy)]


@pytest.mark.parametrize("seed", range(60))
def test_random_processes_against_all_policies(seed):
    rng = random.Random(seed)
    P, R, means = random_arrays(rng)
    states = range(len(means))
    sign = rng.choice([1, -1])
    allowed = [set(range(len(P))) for _ in states]
    for state in states:
        if len(P) > 1 and rng.random() < 0.3:
            action = allowed[state].pop()
            R[action][state] = [-sign * math.inf] * len(states)
    discount = rng.choice([0, F(1, 2), F(19, 20)])
    criteria = [
        ({"discount": discount}, lambda *chain: discounted_values(*chain, discount), discount),
        ({"average": True}, mean_rewards, None),
    ]
    for settings, evaluate, factor in criteria:
        tried = [evaluate(*under(policy, P, means)) for policy in itertools.product(*allowed)]
        best = [sign * max(sign * values[s] for values in tried) for s in states]
        with tuned_at_random(rng):
            start = {0: 1, states[-1]: 2}
            play = BestPlay.from_arrays(P, R, start=start, minimize=sign < 0, **settings)
            play = pickle.loads(pickle.dumps(play))
            assert [play.certified.value_at(s) for s in states] == best
            assert [play.value_at(s) for s in states] == best
            value = sum(best[s] * w for s, w in start.items()) / sum(start.values())
            assert play.certified.value == play.value == value
            assert evaluate(*under([play.policy[s] for s in states], P, means)) == best
            for s in states:
                worths = {a: sum(map(F.__mul__, P[a][s], best)) for a in sorted(allowed[s])}
                if factor is not None:
                    worths = {a: means[s][a] + factor * worth for a, worth in worths.items()}
                assert play.values(s) == worths
                assert play.best(s) == tuple(a for a in worths if worths[a] == best[s])
            if seed % 3 == 0:
                assert solution(play).status == "proved"
                assert solution(play, value=value + 1).status == "failed"


@pytest.mark.parametrize("seed", range(12))
def test_a_horizon_against_backward_induction(seed):
    rng = random.Random(seed)
    P, R, means = random_arrays(rng)
    discount = rng.choice([None, F(2, 3)])
    with tuned_at_random(rng):
        play = BestPlay.from_arrays(P, R, horizon=3, discount=discount)
        values = [0] * len(means)
        for left in range(4):
            assert [play.value_at((left, s)) for s in range(len(means))] == values
            assert play.certified.value_at((left, 0)) == values[0]
            later = [[(discount or 1) * sum(map(F.__mul__, row, values)) for row in m] for m in P]
            start_value = values[0]
            values = [
                max(r + later[a][s] for a, r in enumerate(own)) for s, own in enumerate(means)
            ]
        assert play.value == start_value
        assert solution(play).status == "proved"
        assert play.game.duration.mean == 3


def test_total_rewards_and_the_game_of_the_policy():
    P = [[[0, 1], [0, 1]], [["1/2", "1/2"], [0, 1]]]
    play = BestPlay.from_arrays(P, [[3, 2], [0, 0]])
    assert (play.value, play.values(0), play.best(1)) == (4, {0: 3, 1: 4}, (0, 1))
    assert BestPlay.from_arrays(P, [0, 1]).value == math.inf
    assert BestPlay.from_arrays(P, [5, 1], horizon=0).value == 0
    assert BestPlay.from_arrays(*MACHINE, average=True).game.long_run[1] == F(2, 17)
    coin = BestPlay.from_arrays([[[0.5, 0.5]] * 2], [[[0, 2]] * 2], horizon=2).game
    assert (coin.total().variance, coin.states[0]) == (2, (2, 0))


def test_a_mean_is_right_where_floats_fail(monkeypatch):
    with tuned(pruned_moves=0):
        proved_by_balls = BestPlay.from_arrays(*MACHINE, average=True).certified.value
        monkeypatch.setattr(Solver, "enclosed", lambda *_, transposed: None)
        assert proved_by_balls.decimal(5) == "8.23529"
        assert BestPlay.from_arrays(*MACHINE, average=True).certified.value == F(140, 17)


def test_actions_that_do_the_same_tie_without_the_exact_solution(monkeypatch):
    monkeypatch.setattr(LazySolution, "_solve", None)
    with tuned(pruned_moves=0):
        play = BestPlay.from_arrays([FOREST[0][0]] * 2, [0, 0, 4], discount=0.9)
        assert (play.best(1), play.certified.value.decimal(3)) == ((0, 1), "26.244")


def test_a_large_process_is_certified_without_its_fraction(monkeypatch):
    with tuned(pruned_moves=0):
        play = BestPlay.from_arrays(*FOREST, average=True)
        monkeypatch.setattr(PolicyChain, "_solve", None)
        third = pickle.loads(pickle.dumps(play.certified.value / 7))
        assert (third.decimal(6), dict(play.policy)) == ("0.462857", {0: 0, 1: 0, 2: 0})


@pytest.mark.parametrize("lead", [F(1, 10**12), F(1, 10**60), 0, F(-1, 10**60)])
def test_near_ties_of_the_mean_are_decided(lead):
    """Two cycles through the state 0 have the mean rewards 1 and 1 + lead."""
    P = [[[0, 1, 0], [1, 0, 0], [1, 0, 0]], [[0, 0, 1], [1, 0, 0], [1, 0, 0]]]
    with tuned(pruned_moves=0):
        play = BestPlay.from_arrays(P, [[2, 0], [0, -1], [2 + 2 * lead, -1]], average=True)
        assert play.value == 1 + max(lead, 0)
        assert lead == 0 or play.policy[0] == (lead > 0)


def offer(state, face):
    return Choice({"take": Stop(face), "wait": Gain(-1, state)})


def test_a_discount_in_a_rule():
    """v = 1/4 + 9/10 * the mean of max(face, v - 1), which waits on a 1 and a 2."""
    play = BestPlay(offer, discount="9/10", per_roll=F(1, 4))
    v = (F(1, 4) + F(9, 10) * F(18 - 2, 6)) / (1 - F(9, 10) * F(2, 6))
    assert play.value == play.value_at(0) == play.certified.value_at(0) == v
    assert play.values((0, 2)) == {"take": 2, "wait": v - 1}
    assert play.game.duration.mean == F(3, 2)
    assert "v(0) = 1/4 + 9/10 (1/6 c(0, 1) + " in str(solution(play))
    assert BestPlay(offer, discount=1).value == BestPlay(offer).value
    assert BestPlay(offer, discount=0, per_roll=3).value == 3


@pytest.mark.parametrize("pruned_moves", [0, 4000])
def test_a_discount_with_two_players_and_a_stall(pruned_moves):
    def step(state, face):
        stall = Choice(lambda at: {"stay": stall, "go": Stop(1)}, at="stall")
        return Choice({"a": Gain(face, 0), "b": stall}, player=1)

    with tuned(pruned_moves=pruned_moves):
        play = BestPlay(step, die=2, discount="1/2", never=F(5, 2))
        assert play.value == play.certified.value == F(7, 6)
        assert solution(play).status == "proved"


def test_the_mean_is_for_each_roll_however_many_choices_lie_between():
    def step(state, face):
        if state == "rich":
            return Gain(face, "rich")
        again = Choice({"yes": Gain(5, "poor"), "no": Stop(100)}, at="sure?")
        return Choice({"stay": again, "move": "rich"})

    play = BestPlay(step, "poor", average=True, per_roll=-1)
    assert (play.value, play.value_at("rich")) == (4, F(5, 2))
    assert play.values("sure?") == {"yes": 4, "no": 0}
    assert "g[v('rich')] = 5/2" in str(solution(play))
    assert BestPlay(step, "poor", average=True, per_roll=-6).value == 0
    assert solution(BestPlay(step, Stop(3), average=True), value=0).status == "proved"


def test_a_wrong_policy_or_mean_is_not_proved(monkeypatch):
    play = BestPlay.from_arrays(*MACHINE, average=True)
    assert "g + v(0, 0) = 9/10 c(0) + 1/10 c(1)" in str(solution(play))
    with monkeypatch.context() as patch:
        patch.setattr(BestPlay, "policy", {0: 0, 1: 0})
        assert "the policy falls short" in str(solution(play))
    with monkeypatch.context() as patch:
        patch.setattr(type(play._adviser.optimizer), "_switches", lambda *_: {})
        assert "is better than its value" in str(
            solution(BestPlay.from_arrays(*MACHINE, average=True))
        )
    monkeypatch.setattr(PolicyChain, "_class_mean", lambda *_: F(9))
    assert solution(BestPlay.from_arrays([[[1]]], [8], average=True)).status == "failed"


@pytest.mark.parametrize("never", [None, 0])
def test_value_at_is_that_of_the_one_who_rolls(never):
    def step(state, face):
        if face == 6:
            return Stop(1)
        return Swap("second" if state == "first" else "first")

    with tuned(pruned_moves=0):
        play = BestPlay(step, "first", never=never)
        assert play.value_at("second") == play.certified.value_at("second") == F(6, 11)
    with pytest.raises(KeyError, match="no state 'third'"):
        play.value_at("third")


def test_long_floats_count_as_they_print():
    with pytest.warns(DiceWarning, match="2 in all"):
        play = BestPlay.from_arrays([[[1]], [[1]], [[1]]], [[0.3, 0.1 + 0.2, 0.1 / 3]], horizon=1)
    assert play.value == F("0.30000000000000004")
    assert BestPlay.from_arrays([[[1 / 3, 2 / 3]] * 2], [3, 0], average=True).value == 1


def test_a_move_that_cannot_occur_forbids_nothing():
    R = [[[5, -math.inf], [-math.inf, 5]], [[1, 1], [1, 1]], [[9, -math.inf], [-math.inf, 0]]]
    P = [[["1", "0"], ["0", "1"]], [[1, 0], [0, 1]], [[0.5, 0.5], [0, 0]]]
    assert BestPlay.from_arrays(P, R, discount=0.9).values(0) == {0: 50, 1: 46}


def test_a_far_better_class_is_found_in_few_rounds(monkeypatch):
    size = 40
    stay = numpy.eye(size)
    move_on = stay[[*range(1, size), size - 1]]
    rounds = []
    evaluate = PolicyChain.evaluate
    monkeypatch.setattr(PolicyChain, "evaluate", lambda chain: rounds.append(1) or evaluate(chain))
    play = BestPlay.from_arrays([stay, move_on], [[1, 0]] * (size - 1) + [[2, 0]], average=True)
    assert (play.value, len(rounds)) == (2, 2)


def test_the_command_names_the_criterion(run, tmp_path):
    path = tmp_path / "plays.py"
    path.write_text(
        "from exactdice import *\n"
        "mean = BestPlay(lambda state, face: Gain(face, 0), average=True)\n"
        "half = BestPlay(lambda state, face: Gain(face, 0), discount=0.5)"
    )
    assert "7/2 = 3.5\n\nThe value is the best mean gain" in run("game", f"{path}:mean")
    assert "7/2 = 3.5\n\nThe value has the discount 1/2" in run("game", f"{path}:half")
    assert "The discount shrinks" in run("game", f"{path}:half", "--prove")


class Frame:
    """Like a DataFrame of pandas, it gives its labels."""

    columns = range(2)
    ndim = 2

    def __iter__(self):
        return iter(self.columns)


P, R = MACHINE


@pytest.mark.parametrize(
    ("arrays", "settings", "words"),
    [
        ((P[0], R), {}, r"P\[0\] must be a matrix"),
        ((numpy.array(P[0]), R), {}, r"a matrix for each action.*\(2, 2\)"),
        ((numpy.zeros((3, 2, 3)), R), {}, "2 rows of 3 entries"),
        (([P[0], [[1]]], R), {}, r"P\[1\] has 1 states"),
        (([], R), {}, "P is empty"),
        ((P, 5), {}, "R must be"),
        ((P, {5, 1}), {}, "R must be"),
        ((P, iter([9, 5, 1])), {}, "R must be"),
        ((P, Frame()), {}, "to_numpy"),
        (([Frame(), Frame()], R), {}, "to_numpy"),
        ((P, [1, 2, 3]), {}, "R has the lengths 3"),
        ((FOREST[0], numpy.zeros((2, 3))), {}, "R has the lengths 2, 3"),
        ((P, [P[0]]), {}, "R has the lengths 1, 2"),
        (([[[0.5, 0.2], [0, 1]]], [0, 0]), {}, r"P\[0\]\[0\] adds up to"),
        ((numpy.transpose(P, (0, 2, 1)), R), {}, "transpose it"),
        (([[[0, 0], [0, 1]]], [0, 0]), {}, r"P\[0\]\[0\] adds up to 0"),
        (([[[1.5, -0.5], [0, 1]]], [0, 0]), {}, "negative"),
        (([[[sympy.Symbol("p"), 1 - sympy.Symbol("p")]] * 2], [0, 0]), {}, "symbols"),
        ((P, [[1, 1], [-math.inf] * 2]), {}, "state 1 has no allowed action"),
        ((P, [[1, math.inf], [0, 0]]), {}, "only -inf"),
        ((P, [[1, math.nan], [0, 0]]), {}, "is nan"),
        ((P, [[1, "x"], [0, 0]]), {}, "action 1 in the state 0"),
        ((P, R), {"discount": 1.5}, "from 0 to 1"),
        ((P, R), {"discount": -1}, "from 0 to 1"),
        ((P, R), {"discount": 1 / 3}, "probably rounded"),
        ((P, R), {"discount": 0.5, "average": True}, "not both"),
        ((P, R), {"horizon": 3, "average": True}, "no horizon"),
        ((P, R), {"horizon": -1}, "at least 0"),
        ((P, R), {"start": 2}, "states are 0 to 1"),
        ((P, R), {"start": [0.5, 0.5]}, "a mapping"),
    ],
)
def test_bad_arrays(arrays, settings, words):
    with pytest.raises(DiceError, match=words):
        BestPlay.from_arrays(*arrays, **settings)


def test_settings_that_exclude_each_other():
    loop = Choice(lambda at: {"again": Gain(1, loop), "go": 0}, at="loop")
    for step, settings, words in [
        (lambda state, face: Swap(0), {"discount": 0.5}, "takes no discount"),
        (lambda state, face: Swap(0), {"average": True}, "one player"),
        (lambda state, face: Choice({"a": 0}, player=1), {"average": True}, "one player"),
        (offer, {"average": True, "never": 0}, "no never"),
        (lambda state, face: loop, {"average": True}, "without a roll"),
    ]:
        with pytest.raises(DiceError, match=words):
            BestPlay(step, **settings)
    with pytest.raises(LimitError, match="horizon"):
        BestPlay.from_arrays(P, R, horizon=10**7)
