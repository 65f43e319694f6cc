"""Questions whose cost could grow much faster than their answers."""

from math import comb

from exactdice import Die, Game, Stop, until
from tests.benchmarks.ours import import_arrays


def resampling(n):
    """Roll n dice with n sides, and roll again all that do not show a 1."""

    def die(k):
        return {j: comb(k, j) * (n - 1) ** j for j in range(k + 1)}

    return (lambda k, j: j or Stop()), n, die


def resampling_made(n):
    import_arrays()
    return lambda: len(Game(*resampling(n)).states)


def resampling_mean(n):
    import_arrays()
    return lambda: Game(*resampling(n)).duration.certified.mean.decimal(6)


def sixes_by_total(target, count):
    import_arrays()
    return lambda: until.total(target).total(lambda so_far, face: face == 6).pmf(count)


def sixes_by_state(target, count):
    import_arrays()

    def step(state, face):
        so_far = state[0] + face
        sixes = state[1] + (face == 6)
        return Stop(sixes) if so_far >= target else (so_far, sixes)

    return lambda: Game(step, (0, 0)).outcomes[count]


def cycle(size):
    import_arrays()
    return lambda: Game(lambda square, face: (square + face) % size).long_run[1]


def _coin():
    import sympy

    p = sympy.Symbol("p")
    return Die({1: p, 0: 1 - p})


def coins_by_total(count):
    coin = _coin()
    return lambda: coin.total(count)[count // 2]


def coins_by_sum(count):
    coin = _coin()
    return lambda: sum([coin] * count)[count // 2]


def coins_by_game(count):
    coin = _coin()

    def step(state, face):
        heads = state[1] + face
        return Stop(heads) if state[0] + 1 == count else (state[0] + 1, heads)

    return lambda: Game(step, (0, 0), coin).outcomes[count // 2]
