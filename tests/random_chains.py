"""Random games without choices, as the tables that `naive.DenseGame` takes."""

from fractions import Fraction as F

from exactdice import Game, Stop

ENDS = [Stop("a"), Stop("b"), Stop("c")]


def random_moves(rng, most=9):
    """Return (weight, target) for each face of each state: with cycles, twins and perhaps traps."""
    size = rng.randint(1, most)
    heaviest = rng.choice([1, 4, 4, 2**20, 2**36, 2**61, 10**25])
    returning = rng.choice([0, 0.2, 1])
    stopping = rng.choice([0.1, 0.3])
    ends = ENDS[: rng.randint(1, 3)]

    def target(state):
        lowest = 0 if rng.random() < returning else state + 1
        if lowest == size or rng.random() < stopping:
            return rng.choice(ends)
        return rng.randrange(lowest, size)

    moves = []
    for state in range(size):
        row = [(rng.randint(1, heaviest), target(state)) for _ in range(rng.randint(1, 4))]
        if state and rng.random() < 0.3:  # a twin of the last state, or nearly one
            row = list(moves[-1])
            row[0] = rng.choice([row[0], (row[0][0] + 1, row[0][1]), (row[0][0], target(state))])
        moves.append(row + row[:1] * rng.choice([0, 0, 2]))
    moves[0] += [(1, state) for state in range(size) if rng.random() < 0.5]
    return moves


def game_of(moves, start=0):
    dice = [dict(enumerate(weight for weight, _ in row)) for row in moves]
    return Game(lambda state, face: moves[state][face][1], start, dice.__getitem__)


def reward(state, face):
    return F(state % 3 - 1, 2) + face
