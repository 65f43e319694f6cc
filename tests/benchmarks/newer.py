"""Our side of the benchmarks that the first release cannot run."""

import random
import sys
import warnings

from exactdice import BestPlay, Deck, DiceWarning, Die, Game, until
from exactdice.games import state_space_of
from tests.benchmarks import chains, games
from tests.benchmarks.ours import import_arrays

import_arrays()


def variance_after_mean(size):
    from exactdice.linalg import float_solvers

    wait = Game(*chains.board(size)).duration
    assert wait.mean > 0
    float_solvers.splu = None  # so that a second factoring fails
    return lambda: wait.variance


def certified_mean(name, size):
    rule = getattr(chains, name)(size)

    def work():
        mean = Game(*rule).duration.certified.mean
        assert len(mean.decimal(20)) > 20
        return f"{mean:.4f}"

    return work


def making(name, size):
    rule = getattr(chains, name)(size)

    def work():
        board = state_space_of(Game(*rule))
        model = board.chain.model
        arrays = board.states, model.row_starts, model.targets, model.weight_ids, model.kinds
        assert sum(map(sys.getsizeof, arrays)) <= 60 * len(board.states)

    return work


def long_total():
    return lambda: until.total(100_000).duration.certified.mean.decimal(10)


def tennis():
    import sympy

    rule = chains.tennis_set(*sympy.symbols("p q"))
    return lambda: Game(*rule).outcomes[True].is_rational_function()


def best_value(name, size):
    rule = getattr(games, name)(size)
    return lambda: BestPlay(**rule).value


def first_players_value(name, size):
    rule = getattr(games, name)(size)
    warnings.simplefilter("ignore", DiceWarning)  # of ties
    return lambda: BestPlay(**rule).value[0]


def best_solving(name, size):
    game = BestPlay(**getattr(games, name)(size))
    return lambda: game.value


def race():
    def work():
        wait = Game(*chains.board(100)).duration
        return until.first(wait, wait).outcomes[0]

    return work


def long_run(size):
    return lambda: Game(*chains.lazy_walk(size)).long_run[0, 0]


def extinction(kinds):
    rng = random.Random(1)

    def family(size):
        return tuple(rng.randrange(kinds) for _ in range(size))

    dice = [Die({family(size): rng.randint(1, 9) for size in range(4)}) for _ in range(kinds)]
    return lambda: until.extinct(dice.__getitem__, (0,)).outcomes[None].decimal(20)


def pool(count, sides, keep):
    return lambda: Die(f"{count}d{sides}kh{keep}").mean


def hands(sides, count):
    return lambda: len(Die(sides).pool(count))


def draws(ranks, copies, count):
    return lambda: len(Deck(dict.fromkeys(range(ranks), copies)).draw(count))


def random_process(size):
    transitions, rewards = games.random_process(size)
    warnings.simplefilter("ignore", DiceWarning)  # of the floats, which count as they print

    def work():
        play = BestPlay.from_arrays(transitions, rewards, discount=0.99)
        assert len(play.certified.value.decimal(20)) > 20
        return f"{play.certified.value:.6f}", [play.policy[state] for state in range(size)]

    return work


def euler_389():
    def work():
        die = Die(4)
        for sides in (6, 8, 12, 20):
            die = Die(sides).total(die)
        assert str(float(round(die.variance, 4))) == "2406376.3623"

    return work


def solution(size):
    from exactdice import proofs

    return lambda: proofs.solution(Game(*chains.board(size))).status
