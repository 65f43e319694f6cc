"""Each reduction, forced on for small games, gives the answers that are found without it."""

import itertools
import math
import random
from fractions import Fraction as F

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactdice import BestPlay, Choice, DiceError, Die, Gain, Game, LimitError, Stop, Swap, limits
from exactdice.decisions import lazy_solution, quotient
from exactdice.linalg import Graph, index_array, lumping, reduced_system
from exactdice.proofs import solution
from tests import naive
from tests.naive_play import Move, random_table
from tests.random_chains import game_of, random_moves
from tests.tunings import NEVER, tuned, tuned_at_random

ON = {"array_moves": 0, "pruned_moves": 0, "reduced_percent": 100, "lumped_width": 0}
ON["uncontracted_nodes"] = 1
OFF = {"array_moves": NEVER, "pruned_moves": NEVER, "written_bits": NEVER}


def spy(patch, module, name):
    """Return the list of all that a function returns from now on."""
    function = getattr(module, name)
    results = []

    def recording(*arguments):
        results.append(function(*arguments))
        return results[-1]

    patch.setattr(module, name, recording)
    return results


# Chains


def with_copies(rng, moves):
    """Return a chain with copies of each state, some behind forced moves, and with a trap."""
    size = len(moves)
    copies = rng.randint(1, 3)
    extra = []

    def added(row):
        extra.append(row)
        return size * copies + len(extra) - 1

    trap = added([(1, size * copies + 1)])
    added([(1, trap)])

    def copy_of(target):
        if not isinstance(target, Stop):
            target += size * rng.randrange(copies)
        while rng.random() < 0.2:
            target = added([(rng.randint(1, 2), target)])
        return target

    if rng.random() < 0.4:
        moves[rng.randrange(size)].append((1, None))
    rows = []
    for row in moves * copies:
        own = []
        for weight, target in row:
            first = rng.randint(1, weight)
            for part in filter(None, [first, weight - first]):
                own.append((part, trap if target is None else copy_of(target)))
        rng.shuffle(own)
        rows.append(own)
    return rows + extra


def chain_answers(moves, size):
    def reward(state, face):
        return F(state % size % 3, 2) * (len(moves[state]) > 1)

    game = game_of(moves)
    found = [dict(game.outcomes), game.duration.mean, game.duration.never]
    found += [dict(game.visits), dict(game.long_run)]
    for outcome in game.outcomes:
        ending = game.given(outcome)
        found += [ending.duration.mean, ending.duration.variance, ending.expected(reward)]
        found += [ending.total(reward).variance, ending.total(reward).cdf(2)]
    for state in game.visits:
        elsewhere = game.start_at(state)
        found += [dict(elsewhere.outcomes), elsewhere.duration.mean]
    return found


@given(st.integers())
@settings(max_examples=40)
def test_chains_have_the_same_answers(seed):
    rng = random.Random(seed)
    base = random_moves(rng, 4)
    moves = with_copies(rng, base)
    with tuned(**OFF):
        expected = chain_answers(moves, len(base))
    with tuned_at_random(rng, **ON):
        assert chain_answers(moves, len(base)) == expected


def cube_walk(size):
    """Flip one of so many bits, until all are set or all are clear."""

    def step(bits, place):
        bits ^= 1 << place
        if bits in (0, 2**size - 1):
            return Stop(bits > 0)
        return bits

    return Game(step, 1, range(size))


def test_a_cube_lumps_to_its_distances(monkeypatch):
    found = spy(monkeypatch, reduced_system, "reduced")
    game = cube_walk(10)
    # The count of the set bits is a birth and death chain, whose resistances are 1 / C(9, k).
    assert game.outcomes[True] == 1 / sum(F(1, math.comb(9, k)) for k in range(10))
    assert game.duration.mean == 2**9 - 1  # by Kac's lemma, on the cube whose poles are one
    assert [reduction.graph.size for reduction in found] == [11, 6]


def test_forced_moves_count_for_a_duration_and_not_for_a_chance(monkeypatch):
    def step(state, face):
        if state == 4000:
            return Stop(face)
        return state + 1

    found = spy(monkeypatch, reduced_system, "reduced")
    game = Game(step, 0, lambda state: {True: 1, False: 2 * (state == 4000)})
    assert game.outcomes[True] == F(1, 3)
    assert game.duration.mean == 4001
    assert found[0].graph.size == 3
    assert found[1] is None


def test_a_long_pivot_of_a_node_that_does_not_matter():
    def step(state, face):
        if state == 0:
            return face
        return Stop(face and state < 9)

    def die(state):
        if state == 0:
            return 9
        return {True: 1, False: state + 10**20 * (state == 9)}

    with tuned(array_moves=0, array_width=0, reduced_percent=0):
        assert Game(step, 0, die).outcomes[True] == sum(F(1, 9 * k) for k in range(2, 10))


def test_the_copies_of_a_lumped_solution_count_against_the_memory(monkeypatch):
    def step(state, face):
        if face == 0 or state[0] == 100:
            return Stop()
        return state[0] + 1, (state[1] + face) % 50

    game = Game(step, (0, 0), {0: 1, 1: 10**6, 2: 10**6 + 2})
    monkeypatch.setattr(limits, "MEMORY", limits.Limit(500_000, "digits"))
    going_on = F(2 * 10**6 + 2, 2 * 10**6 + 3)
    assert game.duration.mean == sum(going_on**n for n in range(101))
    with pytest.raises(LimitError, match="the exact solution"):
        _ = game.duration.variance


@pytest.mark.parametrize("bits", [0, 1, 2])
def test_a_hash_collision_is_caught(monkeypatch, bits):
    mix = lumping._mix
    monkeypatch.setattr(lumping, "_mix", lambda words: mix(words) & np.uint64(2**bits - 1))
    verdicts = spy(monkeypatch, lumping, "_is_lumping")
    for seed in range(12):
        rng = random.Random(seed)
        moves = random_moves(rng)
        dense = naive.DenseGame(moves)
        chances = dense.values(lambda state, face, after: after == Stop("a"))
        table = random_table(rng, 4, 4)
        with tuned(**OFF):
            expected = play_answers(table)
        with tuned(**ON):
            assert game_of(moves).outcomes["a"] == chances[0]
            assert play_answers(table) == expected
    assert False in verdicts


@pytest.mark.parametrize(
    ("second_row", "second_mark", "is_lumping"),
    [
        ([(3, 1, 0), (2, 1, 0), (2, 1, 0)], 0, True),
        ([(2, 2, 0), (3, 1, 0)], 1, False),
        ([(2, 1, 0), (3, 2, 0)], 0, False),
        ([(2, 2, 0), (3, 1, 1)], 0, False),
        ([(2, 2, 0), (2, 1, 0)], 0, False),
        ([(2, 2, 0), (0, 1, 0)], 0, False),
        ([(2, 2, 0)], 0, False),
    ],
)
@pytest.mark.parametrize("unit", [1, 2**70])
def test_the_exact_check(monkeypatch, second_row, second_mark, is_lumping, unit):
    """Nodes 0 and 1 are proposed as one. A move is (target, weight, effect)."""
    monkeypatch.setattr(lumping, "_hashes", lambda rows, nodes, *_: np.maximum(nodes, 1))
    moves = [(2, 2, 0), (3, 1, 0), *second_row]
    targets, weights, effects = zip(*moves, strict=True)
    graph = Graph(index_array([0, 2, *[len(moves)] * 3]), index_array(targets))
    weights = np.array([weight * unit for weight in weights])
    marks = [np.array([0, second_mark * unit, 1, 2])]
    with tuned(**ON):
        classes = lumping.lump(graph, weights, np.array(effects), marks)
    # Long weights are compared one by one, and not by their sums.
    assert (classes is not None) == (is_lumping and unit == 1)


@given(st.integers())
@settings(max_examples=30)
def test_depths_on_arrays_are_the_longest_paths(seed):
    rng = random.Random(seed)
    rows = [rng.choices(range(node + rng.randint(1, 3)), k=rng.randrange(3)) for node in range(20)]
    rows += [[], [], [0]]

    def depths_and_closed(array_moves):
        row_starts = index_array(np.cumsum([0, *map(len, rows)]).tolist())
        with tuned(array_moves=array_moves):
            found = Graph(row_starts, index_array(itertools.chain(*rows))).condensation
            return [found.depths[label] for label in found.labels], sorted(found.closed_components)

    assert depths_and_closed(0) == depths_and_closed(NEVER)


# Games with choices


def table_with_copies(rng, table):
    """Return the same game with copies of each node, some behind forced moves, and dead nodes."""
    copies = rng.randint(1, 3)
    rolls = table.rolls * copies
    choices = table.choices * copies
    counts = {"state": len(table.rolls), "choice": len(table.choices)}
    originals = len(rolls), len(choices)

    def behind(move):
        if rng.random() < 0.5:
            rolls.append([(1, move)])
            return Move("state", len(rolls) - 1, 0, False)
        choices.append((rng.randint(0, 1), [move]))
        return Move("choice", len(choices) - 1, 0, False)

    def copy_of(move):
        if move.kind != "stop":
            move = move._replace(name=move.name + counts[move.kind] * rng.randrange(copies))
        elif move.name == 0 and rng.random() < 0.5:
            stall = Move("choice", len(choices), 0, False)
            ways = [stall, move._replace(name=table.never, gain=0)]
            choices.append((rng.randint(0, 1), ways[: rng.randint(1, 2)]))
            move = stall
        while rng.random() < 0.15:
            move = behind(move)
        return move

    for state in range(originals[0]):
        faces = [(weight, copy_of(move)) for weight, move in rolls[state]]
        rolls[state] = rng.sample(faces, len(faces))
    for choice in range(originals[1]):
        player, options = choices[choice]
        choices[choice] = player, rng.sample(list(map(copy_of, options)), len(options))
    return table._replace(rolls=rolls, choices=choices)


def with_one_sign(table):
    """Return the game in which no gain is a loss, and nothing swaps."""

    def plain(move):
        return move._replace(gain=abs(move.gain), swaps=False)

    return table._replace(
        rolls=[[(weight, plain(move)) for weight, move in faces] for faces in table.rolls],
        choices=[(player, list(map(plain, options))) for player, options in table.choices],
        per_roll=0,
    )


def or_undefined(ask, *arguments):
    try:
        return ask(*arguments)
    except DiceError as error:
        assert "undefined" in str(error) or isinstance(error, KeyError)
        return None


def play_answers(table):
    play = BestPlay(**table.arguments())
    found = [or_undefined(lambda: play.value)]
    if found[0] is not None:
        assert solution(play).status == "proved"  # so the policy earns the value
    for state in range(len(table.rolls)):
        found.append(or_undefined(play.value_at, state))
    for choice in range(len(table.choices)):
        found += [or_undefined(play.values, choice), or_undefined(play.best, choice)]
    return found


@given(st.integers())
@settings(max_examples=80)
def test_games_have_the_same_answers(seed):
    rng = random.Random(seed)
    table = random_table(rng, rng.randint(1, 4), rng.randint(1, 4))
    if rng.random() < 0.4:
        table = with_one_sign(table)
    table = table_with_copies(rng, table)
    with tuned(**OFF):
        expected = play_answers(table)
    with tuned_at_random(rng, **ON):
        assert play_answers(table) == expected


def test_alike_tokens_are_lumped_and_the_policy_maps_back(monkeypatch):
    """Try to turn on any one of ten lamps, until all are on. An even lamp needs two tries."""

    def options(lit):
        return {lamp: (lit, lamp) for lamp in range(10) if not lit >> lamp & 1}

    def step(state, face):
        lit, lamp = state
        if face > 1 and lamp % 2 == 0:
            return Choice(options, at=lit)
        if lit | 1 << lamp == 2**10 - 1:
            return Stop()
        return Choice(options, at=lit | 1 << lamp)

    found = spy(monkeypatch, quotient, "reduced")
    play = BestPlay(step, Choice(options, at=0), 2, per_roll=1, minimize=True)
    assert play.value == 5 + 5 * 2
    assert play.values(0b0011111111) == {8: 3, 9: 3}
    assert play.game.duration.mean == 15
    assert found[0].graph.size < 100


def test_a_choice_that_earns_nothing_still_heads_for_an_end():
    def options(at):
        if at == "pit":
            return {"stay": Choice(options, at="pit")}
        if at == 3:
            return {"fall": Choice(options, at="pit"), "stop": Stop(0)}
        return {"stay": Choice(options, at=at), "on": Choice(options, at=at + 1)}

    def step(state, face):
        if face == 1:
            return Stop(6)
        return Choice({"fall": Choice(options, at="pit"), "on": Choice(options, at=0)}, at="fork")

    with tuned(**ON):
        play = BestPlay(step)
        assert play.value == 1
        assert play.best(0) == ("stay", "on")
        assert [play.policy[at] for at in ("fork", 0, 3, "pit")] == ["on", "on", "stop", "stay"]
        assert play.game.duration.never == 0


def test_a_dead_choice_keeps_a_first_option_that_ends():
    """Gambling is the shortest way to an end, but may never get there."""

    def step(state, face):
        if state == "start" and face == 1:
            return Choice({"walk": "far", "gamble": "table"}, at="fork")
        if state == "table" and face > 3:
            return Stop(0)
        ways = {"start": Stop(1), "far": "near", "near": Stop(0), "table": "pit", "pit": "pit"}
        return ways[state]

    for discount in (None, F(9, 10)):
        with tuned(**ON):
            play = BestPlay(step, "start", discount=discount)
            assert play.policy["fork"] == "walk"
            assert play.game.duration.mean == F(4, 3)


def test_forced_moves_on_a_swinging_cycle_are_kept():
    """Going round is up for one roll of four, so it is worth less than the stop."""

    def step(state, face):
        if state == 3:
            return Choice({"stop": Stop(F(2, 5)), "round": Gain(1, 0)}, at="fork")
        return Gain(-(state == 0), state + 1)

    with tuned(**OFF):
        expected = or_undefined(lambda: BestPlay(step, 3, 1).value)
    with tuned(**ON):
        assert or_undefined(lambda: BestPlay(step, 3, 1).value) == expected


# Stretches


def pig(goal, gain):
    def options(at):
        me, you, turn = at
        return {"roll": at, "hold": Gain(gain, Swap((you, me + turn, 0)))}

    def step(state, face):
        me, you, turn = state
        if face == 1:
            return Swap((you, me, 0))
        if me + turn + face >= goal:
            return Stop(1)
        return Choice(options, at=(me, you, turn + face))

    return step, (0, 0, 0), Die({1: 2, 2: 3, 3: 1})


@pytest.mark.parametrize("stretch_bits", [7, 1000])
@pytest.mark.parametrize(("gain", "per_roll"), [(0, 0), (F(1, 50), 0), (0, F(-1, 70))])
def test_turns_are_contracted(monkeypatch, stretch_bits, gain, per_roll):
    def answers():
        play = BestPlay(*pig(12, gain), per_roll=per_roll)
        return play.value, play.values((0, 3, 4)), play.value_at((2, 0, 5))

    with tuned(**OFF):
        expected = answers()
    whole = spy(monkeypatch, lazy_solution, "_live_subgame")
    smaller = spy(monkeypatch, lazy_solution, "_contracted")
    with tuned(**ON, stretch_bits=stretch_bits):
        assert answers() == expected
    assert smaller[0].graph.size < whole[0].graph.size
