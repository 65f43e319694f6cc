"""Games with a payoff for each player: published answers, and every deviation in small games."""

import itertools
import math
import random
import warnings
from fractions import Fraction as F
from functools import cache
from typing import NamedTuple

import pytest
import sympy

from exactdice import (
    BestPlay,
    Choice,
    DiceError,
    DiceWarning,
    Die,
    Gain,
    Game,
    LimitError,
    Stop,
    Swap,
    UndecidedError,
    limits,
)
from exactdice.games.decision_space import DecisionSpace
from exactdice.games.players import PlayersAdviser
from exactdice.proofs import solution
from tests.tunings import tuned_at_random

ignoring_ties = pytest.mark.filterwarnings("ignore:at the choice")


def won_by(winner, players=3):
    return Stop(tuple(int(player == winner) for player in range(players)))


def decide(options, player=0, players=2, **settings):
    return BestPlay(
        lambda state, face: state, Choice(options, player=player), 1, players=players, **settings
    )


@ignoring_ties
def test_the_three_cornered_duel():
    chances = [F(3, 10), F(1), F(1, 2)]

    def aim(order):
        me, *others = order
        return {other: (order, other) for other in others} | {"air": turn((*others, me))}

    def turn(order):
        if len(order) == 1:
            return won_by(order[0])
        return Choice(aim, player=order[0], at=order)

    def step(state, hits):
        (me, *others), target = state
        return turn((*(other for other in others if not (hits and other == target)), me))

    def die(state):
        chance = chances[state[0][0]]
        return {True: chance, False: 1 - chance}

    duel = BestPlay(step, turn((0, 1, 2)), die, players=3)
    assert duel.value == (F(3, 10), F(7, 10), 0)
    assert duel.best((0, 1, 2)) == ("air",)


def chefs(skills):
    def step(order, succeeds):
        me, *rivals = order
        if not succeeds:
            return (*rivals, me)
        if len(rivals) == 1:
            return won_by(me, len(skills))
        options = {out: (*(rival for rival in rivals if rival != out), me) for out in rivals}
        return Choice(options, player=me, at=order)

    def die(order):
        return {True: skills[order[0]], False: 1 - skills[order[0]]}

    return BestPlay(step, tuple(range(len(skills))), die, players=len(skills))


@ignoring_ties
def test_the_chefs_of_project_euler_481():
    three = chefs([F(1, 4), F(1, 2), F(1)])
    assert three.value == three.certified.value == (F(47, 160), F(17, 40), F(9, 32))
    assert three.game.duration.mean == F(709, 160)
    assert three.game.outcomes[0, 1, 0] == F(17, 40)
    assert three.value_at((2, 0)) == three.certified.value_at((2, 0)) == (0, 0, 1)
    assert three.values((0, 1, 2)) == {1: (0, 0, 1), 2: (F(1, 5), F(4, 5), 0)}
    seven = chefs([F(skill, 21) for skill in (1, 1, 2, 3, 5, 8, 13)])
    assert round(seven.value[1], 8) == F("0.20775702")
    assert round(seven.game.duration.mean, 8) == F("42.28176050")


def test_two_players_of_pig_agree_with_the_zero_sum_solver():
    def rule(paid):
        def step(state, face):
            who, scores, turn = state
            if face == 1:
                return 1 - who, scores, 0
            turn += face
            if scores[who] + turn >= 9:
                return paid(who)
            banked = tuple(score + turn * (player == who) for player, score in enumerate(scores))
            options = {"roll": (who, scores, turn), "hold": (1 - who, banked, 0)}
            return Choice(options, player=who, at=(who, scores, turn))

        return step, (0, (0, 0), 0), 2

    general = BestPlay(*rule(lambda who: won_by(who, 2)), players=2)
    zero_sum = BestPlay(*rule(lambda who: Stop(1 - who)))
    assert general.value == (zero_sum.value, 1 - zero_sum.value)
    assert set(general.policy.values()) == {"roll", "hold"}
    for at in zero_sum.policy:
        assert general.best(at) == zero_sum.best(at)
        assert general.value_at(at)[0] == zero_sum.value_at(at)


# Small random games


class Table(NamedTuple):
    """Node i has a chooser, or None if it rolls. A move is (weight, node or payoff, gains)."""

    choosers: list
    moves: list
    per_roll: tuple

    def target(self, to, gains):
        if isinstance(to, tuple):
            return Gain(gains, Stop(to))
        if self.choosers[to] is None:
            return Gain(gains, to)
        return Gain(gains, Choice(self.options, player=self.choosers[to], at=to))

    def options(self, at):
        return {place: self.target(*move[1:]) for place, move in enumerate(self.moves[at])}

    def play(self):
        """Return the BestPlay that starts at any node alike."""
        nothing = (0,) * len(self.per_roll)
        return BestPlay(
            lambda state, face: self.target(*self.moves[state][face][1:]),
            Die({self.target(node, nothing): 1 for node in range(len(self.moves))}),
            lambda state: dict(enumerate(move[0] for move in self.moves[state])),
            players=len(self.per_roll),
            per_roll=self.per_roll,
        )

    def made(self, node, policy, player):
        """Return the (chance, target, gain) of the moves that are made at a node."""
        if node in policy:
            _, to, gains = self.moves[node][policy[node]]
            return [(F(1), to, gains[player])]
        total = sum(move[0] for move in self.moves[node])
        paid = self.per_roll[player]
        return [(F(w, total), to, gains[player] + paid) for w, to, gains in self.moves[node]]

    def policies(self, fixed, player=None):
        """Yield every policy that differs from the fixed one only at a player's choices."""
        free = [node for node in fixed if player in (None, self.choosers[node])]
        for picks in itertools.product(*(range(len(self.moves[node])) for node in free)):
            yield fixed | dict(zip(free, picks, strict=True))


def random_table(rng, *, has_cycles):
    players = rng.randint(1, 3)
    size = rng.randint(2, 6)
    gaining = rng.choice([0, 0, 0.3])
    most = rng.choice([1, 3, 20])

    def amounts(chance):
        if rng.random() >= chance:
            return (0,) * players
        return tuple(F(rng.randint(-most, most), rng.choice([1, 1, 3])) for _ in range(players))

    def move(node):
        to = rng.randrange(size)
        if rng.random() < 0.3 or not (has_cycles or to > node):
            to = amounts(1)
        return rng.randint(1, 3), to, amounts(gaining)

    choosers = [rng.choice([None, *range(players)]) for _ in range(size)]
    moves = [[move(node) for _ in range(rng.randint(1, 3))] for node in range(size)]
    return Table(choosers, moves, amounts(gaining))


def naive_totals(table, policy, player):
    """Return each node's mean total: a number, an infinity, or nan if there may be none."""
    nodes = range(len(table.moves))
    rows = [table.made(node, policy, player) for node in nodes]
    reach = [{node} | {to for _, to, _ in rows[node]} for node in nodes]
    for via, node in itertools.product(nodes, nodes):
        if via in reach[node]:
            reach[node] |= reach[via]
    closed = [
        node for node in nodes if all(to in nodes and node in reach[to] for to in reach[node])
    ]
    signs = {node: {math.inf * gain for _, _, gain in rows[node] if gain} for node in closed}
    equations = []
    for node in nodes:
        equation = [F(other == node) for other in nodes] + [F(0)]
        for chance, to, gain in rows[node] * (node not in closed):
            equation[-1] += chance * gain
            if isinstance(to, tuple):
                equation[-1] += chance * to[player]
            else:
                equation[to] -= chance
        equations.append(equation)
    for node in nodes:
        pivot = [entry / equations[node][node] for entry in equations[node]]
        equations = [
            [x - row[node] * y for x, y in zip(row, pivot, strict=True)] for row in equations
        ]
        equations[node] = pivot
    endless = [set().union(*(signs.get(to, ()) for to in reach[node])) for node in nodes]
    return [sum(endless[node]) if endless[node] else equations[node][-1] for node in nodes]


def is_equilibrium(table, policy):
    for player in range(len(table.per_roll)):
        own = naive_totals(table, policy, player)
        if not all(map(math.isfinite, own)):
            return False
        for other in table.policies(policy, player):
            if any(x > y for x, y in zip(naive_totals(table, other, player), own, strict=True)):
                return False
    return True


def check_with_cycles(table):
    """Return whether the game got an answer. That must stand every deviation."""
    play = table.play()
    try:
        policy = dict(play.policy)
    except DiceError:
        return False
    assert is_equilibrium(table, policy)
    totals = [naive_totals(table, policy, player) for player in range(len(table.per_roll))]
    assert play.value == tuple(sum(own) / len(own) for own in totals)
    for node, value in enumerate(zip(*totals, strict=True)):
        if node not in policy:
            assert play.value_at(node) == value
            continue
        assert play.values(node)[policy[node]] == value
        player = table.choosers[node]
        for earlier in range(policy[node]):
            assert naive_totals(table, policy | {node: earlier}, player) != totals[player]
    return True


@ignoring_ties
def test_nobody_gains_by_any_deviation_in_games_with_cycles():
    rng = random.Random(1)
    answered = 0
    for _ in range(100):
        with tuned_at_random(rng):
            answered += check_with_cycles(random_table(rng, has_cycles=True))
    assert answered > 70


@pytest.mark.parametrize("seed", range(40))
def test_games_without_cycles_against_recursion(seed):
    table = random_table(random.Random(seed), has_cycles=False)
    players = range(len(table.per_roll))
    telling_ties = []

    @cache
    def value(node):
        if isinstance(node, tuple):
            return node
        chooser = table.choosers[node]
        if chooser is None:
            rows = [table.made(node, {}, player) for player in players]
            return tuple(sum(p * (gain + value(to)[k]) for p, to, gain in rows[k]) for k in players)
        worths = [
            tuple(gains[k] + value(to)[k] for k in players) for _, to, gains in table.moves[node]
        ]
        first_best = max(worths, key=lambda worth: worth[chooser])
        telling_ties.extend(
            x for x in worths if x[chooser] == first_best[chooser] and x != first_best
        )
        return first_best

    values = [value(node) for node in range(len(table.moves))]
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert table.play().value == tuple(sum(own) / len(own) for own in zip(*values, strict=True))
    assert len(caught) == bool(telling_ties)


# Ties, stalls and endless plays


def test_a_tie_goes_to_the_first_option_and_warns_once_if_it_matters():
    play = decide({"kind": Stop((1, 5)), "mean": Stop((1, 0)), "bad": Stop((0, 9))})
    with pytest.warns(DiceWarning, match=r"'start', the options \['kind', 'mean'\]") as caught:
        assert (play.value, play.best("start")) == ((1, 5), ("kind", "mean"))
    assert len(caught) == 1
    assert decide({"a": Stop((1, 5)), "b": Gain((1, 0), Stop((0, 5)))}).policy["start"] == "a"


def test_a_near_tie_is_no_tie():
    assert decide({"a": Stop((1, 5)), "b": Stop((1 + F(1, 10**40), 0))}).best("start") == ("b",)


def stalling(options):
    """Return the game of one choice of player 0, in which None stands for the choice itself."""

    def listed(at):
        return {label: target or Choice(listed, at=at) for label, target in options.items()}

    return BestPlay(lambda state, face: state, Choice(listed, at="here"), players=2)


def test_a_stall_does_not_pass_for_the_value_that_it_keeps():
    play = stalling({"wait": None, "go": Stop((1, 2)), "also": Stop((1, 2))})
    assert (play.value, play.policy["here"]) == ((1, 2), "go")
    assert play.best("here") == ("wait", "go", "also")


def test_a_player_stalls_where_every_way_out_loses():
    play = stalling({"go": Stop((-1, 2)), "wait": None})
    assert (play.value, play.game.duration.never) == ((0, 0), 1)


def test_a_tie_with_a_stall_goes_to_the_first_and_warns():
    with pytest.warns(DiceWarning):
        assert stalling({"go": Stop((0, 2)), "wait": None}).value == (0, 2)
    with pytest.warns(DiceWarning):
        assert stalling({"wait": None, "go": Stop((0, 2))}).value == (0, 0)


def test_a_stall_that_needs_several_choices_warns():
    def play(options):
        return BestPlay(lambda state, face: Choice(options), players=2)

    with pytest.warns(DiceWarning, match=r"the options \['quit', 'again'\]"):
        assert play({"quit": Stop((0, 1)), "again": 0}).value == (0, 1)
    with pytest.warns(DiceWarning, match=r"the options \['again', 'quit'\]"):
        assert play({"again": 0, "quit": Stop((0, 1))}).value == (0, 0)
    with warnings.catch_warnings(action="error"):
        assert play({"quit": Stop((0, 0)), "again": 0}).value == (0, 0)
        assert play({"quit": Stop((1, 1)), "again": 0}).value == (1, 1)


def test_a_tie_on_the_way_to_a_harmless_stall_does_not_warn():
    def step(state, face):
        if state == "rest":
            return Choice({"stay": "rest", "back": Gain((-1, 0), 0)})
        return Choice({"go": Gain((0, 1), "rest"), "also": Gain((0, 1), "rest")})

    with warnings.catch_warnings(action="error"):
        assert BestPlay(step, players=2).value == (0, 1)


def test_a_first_tied_option_is_passed_over_if_no_equilibrium_takes_it():
    """If player 0 passes, player 1 stalls. So player 0 quits, and then one of the two has a tie."""

    def step(who, face):
        if who == 0:
            return Choice({"pass": 1, "quit": Stop((3, -3))}, player=0, at=0)
        return Choice({"quit": Stop((3, -3)), "pass": 0}, player=1, at=1)

    play = BestPlay(step, players=2)
    with pytest.warns(DiceWarning, match="choice 1, the policy takes 'pass', though") as caught:
        assert play.value == (3, -3)
    assert len(caught) == 1
    assert dict(play.policy) == {0: "quit", 1: "pass"}
    assert play.best(1) == ("quit", "pass")


def test_a_game_without_a_pure_equilibrium_is_undecided():
    """Each would rather that the next one quits, and so quits just if the next one does not."""

    def step(who, face):
        paid = tuple((1, 0, 2)[(player - who) % 3] for player in range(3))
        return Choice({"quit": Stop(paid), "pass": (who + 1) % 3}, player=who)

    with pytest.raises(UndecidedError, match="did not settle"):
        _ = BestPlay(step, 0, 1, players=3).value


def test_an_endless_cost_is_avoided_and_an_endless_gain_is_refused():
    def step(state, face):
        return Choice({"again": state, "stop": Stop((3, 1))})

    assert BestPlay(step, 0, 1, players=2, per_roll=(-1, 1)).value == (2, 2)
    with pytest.raises(DiceError, match="player 0 is infinite or undefined"):
        _ = BestPlay(step, 0, 1, players=2, per_roll=(1, 0)).value


@ignoring_ties
def test_an_endless_total_names_the_order_of_ties_only_where_that_may_help():
    def value(options, per_roll):
        return BestPlay(lambda state, face: Choice(options), players=2, per_roll=per_roll).value

    with pytest.raises(DiceError, match=r"player 1 is infinite.*list that one first$"):
        value({"again": 0, "stop": Stop((0, 5))}, (0, -1))
    assert value({"stop": Stop((0, 5)), "again": 0}, (0, -1)) == (0, 4)
    with pytest.raises(DiceError, match=r"player 0 is infinite.*from every state$"):
        value({"again": 0, "stop": Stop((0, 5))}, (1, -1))


@pytest.mark.parametrize("has_cycle", [False, True])
def test_a_reroll_earns_no_per_roll(has_cycle):
    def step(state, face):
        if state == "first":
            return "second"
        return "first" if has_cycle and face == 1 else Stop()

    play = BestPlay(step, "first", 2, players=2, per_roll=(1, 3))
    old = play._space
    space = DecisionSpace(old.model, old.start, old.states, old.faces)
    space.rerolls = range(1, 2)
    assert PlayersAdviser(space, play._settings).value() == tuple(x / 2 for x in play.value)


# The game under a policy


def shared(state, face):
    options = {"share": Gain((1, 1, face), Stop()), "keep": Gain((0, 0, 4), Stop((0, 0, "1/2")))}
    return Choice(options, player=2, at=face)


def test_the_gains_of_a_game_are_told_by_player():
    play = BestPlay(shared, players=3)
    assert play.value == (F(1, 3), F(1, 3), F(29, 6))
    assert dict(play.game.outcomes) == {(0, 0, 0): F(1, 3), (0, 0, F(1, 2)): F(2, 3)}
    assert play.game.expected() == play.game.certified.expected() == (F(1, 3), F(1, 3), F(9, 2))
    assert play.game.given((0, 0, 0)).expected() == (1, 1, F(11, 2))
    assert play.game.total(lambda state, face: face).mean == F(7, 2)
    assert decide({"only": Stop((1, 2))}).game.expected() == (0, 0)
    assert Game(shared, choose=lambda face: "share").expected() == (1, 1, F(7, 2))
    with pytest.raises(DiceError, match="Gains are tuples"):
        play.game.total()


@pytest.mark.parametrize(
    "first",
    [Gain((1, 0), Swap(1)), Swap(Gain((1, 0), 1)), Swap(1), Swap(Swap(1))],
    ids=["gain first", "swap first", "in two moves", "two swaps"],
)
def test_a_game_refuses_swaps_beside_tuples(first):
    moves = [first, Gain((5, 0), Stop())]
    with pytest.raises(DiceError, match="Gains are tuples takes no Swap"):
        Game(lambda state, face: moves[state])


def test_a_game_with_mixed_gains_names_the_odd_one():
    gains = {1: (1, 2), 2: 3}
    with pytest.raises(DiceError, match=r"^one Gain is a tuple of length 2, .*; got 3$"):
        Game(lambda state, face: Gain(gains[face], Stop()), die=2).expected()


def test_a_strategy_that_avoids_every_gain_earns_the_number_zero():
    def step(state, face):
        return Choice({"take": Gain((1, 2), Stop()), "leave": Stop()})

    assert Game(step, choose=lambda at: "leave").expected() == 0


def test_only_the_game_under_the_policy_has_a_proof():
    play = BestPlay(shared, players=3)
    assert solution(play.game, mean=1)
    with pytest.raises(DiceError, match="since it has players="):
        solution(play)


def test_values_that_outgrow_the_memory_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MEMORY", limits.Limit(3, "digits"))
    with pytest.raises(LimitError, match="fewer states"):
        _ = BestPlay(shared, players=3).value


X = sympy.Symbol("x")
END = Stop((0, 0))


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: decide({1: Stop((1, 2, 3))}), r"Stop must be a tuple of length 2.*\(1, 2, 3\)"),
        (lambda: decide({1: Stop(1)}), "Stop must be a tuple of length 2"),
        (lambda: decide({1: Stop((1, "win"))}), "each entry of the outcome.*win"),
        (lambda: decide({1: Stop((1, math.inf))}), "finite"),
        (lambda: decide({1: Stop((1, X))}), "rational number, got x"),
        (lambda: decide({1: Gain((1,), END)}), "Gain must be a tuple of length 2"),
        (lambda: decide({1: Gain(1, END)}), "Gain must be a tuple of length 2"),
        (lambda: decide({1: Gain([1, 2], END)}), "use a tuple"),
        (lambda: decide({1: Gain((1, X), END)}), "rational number, got x"),
        (lambda: decide({1: Gain(1, Gain((1, 2), END))}), "do not add up"),
        (lambda: decide({1: Gain((1,), Gain((1, 2), END))}), "do not add up"),
        (lambda: decide({1: Swap(Gain((1, 2), END))}), "no Swap"),
        (lambda: decide({1: END}, per_roll=1), "per_roll must be a tuple of length 2"),
        (lambda: decide({1: END}, minimize=True), "no minimize"),
        (lambda: decide({1: END}, never=0), "no never"),
        (lambda: decide({1: END}, discount=1), "no discount"),
        (lambda: decide({1: END}, average=True), "no average"),
        (lambda: decide({1: END}, player=2), "the last is player 1"),
        (lambda: decide({1: Stop((1,))}, player=1, players=1), "the last is player 0"),
        (lambda: decide({1: END}, player=2.5), "whole number"),
        (lambda: decide({1: END}, player=250), "from 0 to 249"),
        (lambda: decide({1: END}, players=0), "players must be at least 1"),
        (lambda: decide({1: END}, players=251), "limit of 250"),
        (lambda: decide({1: Stop(1)}, player=2, players=None), "give BestPlay players="),
        (lambda: decide({1: END}, players=None), "give BestPlay players="),
        (lambda: decide({1: Gain((1, 2), Stop())}, players=None), "give BestPlay players="),
        (lambda: BestPlay(shared, die={1: X, 2: 1}, players=3), "symbols"),
        (lambda: Game(lambda s, f: Gain((1,) * f, Stop())).expected(), "tuple of length 1"),
    ],
)
def test_errors_name_the_cause(make, words):
    with pytest.raises(DiceError, match=words):
        make()
