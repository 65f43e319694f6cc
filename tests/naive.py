"""Slow, plain references that share no code with the library."""

import itertools
import math
from collections import Counter
from fractions import Fraction

from hypothesis import strategies as st

from exactdice import Stop


def loaded_dice(most_face=4, most_weight=4):
    return st.dictionaries(st.integers(1, most_face), st.integers(1, most_weight), min_size=1)


def rows(weights, length):
    """Yield every row of rolls with its chance."""
    total = sum(weights.values()) ** length
    for row in itertools.product(weights, repeat=length):
        yield row, Fraction(math.prod(weights[face] for face in row), total)


def chance_of(event, weights, length):
    return sum((chance for row, chance in rows(weights, length) if event(row)), Fraction(0))


def visited(row, place):
    places = set()
    while place <= len(row):
        places.add(place)
        place += row[place - 1]
    return places


def solve(matrix, right):
    """Gauss and Jordan on fractions."""
    table = [[*map(Fraction, row), Fraction(b)] for row, b in zip(matrix, right, strict=True)]
    for k in range(len(table)):
        pivot = next(i for i in range(k, len(table)) if table[i][k])
        table[k], table[pivot] = table[pivot], table[k]
        table[k] = [x / table[k][k] for x in table[k]]
        for i, row in enumerate(table):
            if i != k and row[k]:
                table[i] = [x - row[k] * y for x, y in zip(row, table[k], strict=True)]
    return [row[-1] for row in table]


def closed_classes(targets):
    """Return the sets of nodes that lead to one another and to no other, as lists."""
    reach = {}
    for node in targets:
        seen = reach[node] = [node]
        for other in seen:
            seen += [target for target in dict.fromkeys(targets[other]) if target not in seen]
    classes = []
    for node, seen in reach.items():
        if all(node in reach[other] for other in seen) and not any(node in c for c in classes):
            classes.append(seen)
    return classes


def stationary(part, moves):
    """Return the long-run shares of a closed class, in which moves(node) lists (chance, target)."""
    matrix = [[sum(p for p, k in moves(i) if k == j) - (i == j) for i in part] for j in part[1:]]
    shares = solve([[1] * len(part), *matrix], [1] + [0] * len(matrix))
    return dict(zip(part, shares, strict=True))


class DenseGame:
    """A game as a table: moves[state] lists (weight, a state or a Stop). It starts at 0."""

    def __init__(self, moves):
        self.moves = [
            [(Fraction(w, sum(w for w, _ in row)), after) for w, after in row] for row in moves
        ]
        self.live = set()  # the states from which the game can end
        for _ in moves:
            self.live |= {
                state
                for state, row in enumerate(moves)
                if any(isinstance(after, Stop) or after in self.live for _, after in row)
            }

    def values(self, gain):
        """Return x, with x[s] = the mean of gain(s, face, after) + x[after], on the live states."""
        states = sorted(self.live)
        matrix = [
            [(s == t) - sum(p for p, after in self.moves[s] if after == t) for t in states]
            for s in states
        ]
        right = [
            sum(p * gain(s, face, after) for face, (p, after) in enumerate(self.moves[s]))
            for s in states
        ]
        return Counter(dict(zip(states, solve(matrix, right), strict=True)))

    def answers(self, is_kept, reward):
        """Return P(kept), and the sums of T, T**2 and the reward over the plays that are kept."""

        def onward(table, after):
            return is_kept(after.outcome) if isinstance(after, Stop) else table[after]

        chance = self.values(lambda s, f, after: isinstance(after, Stop) and onward({}, after))
        first = self.values(lambda s, f, after: onward(chance, after))
        second = self.values(lambda s, f, after: onward(chance, after) + 2 * first[after])
        earned = self.values(lambda s, f, after: reward(s, f) * onward(chance, after))
        return chance[0], first[0], second[0], earned[0]

    def pmfs(self, is_kept, count):
        masses, chances = {0: Fraction(1)}, [Fraction(0)]
        while len(chances) < count:
            after_roll = Counter()
            for state, mass in masses.items():
                for p, after in self.moves[state]:
                    after_roll[after] += mass * p
            stops = [x for x in after_roll if isinstance(x, Stop)]
            chances.append(sum(after_roll[stop] for stop in stops if is_kept(stop.outcome)))
            masses = {x: mass for x, mass in after_roll.items() if x not in stops}
        return chances


def is_enclosed(real, value, bits=150):
    """Tell whether the Real's enclosure holds the fraction, to so many bits of its size."""
    value = Fraction(value)
    low, high = real.enclose(
        bits + max(0, value.denominator.bit_length() - value.numerator.bit_length())
    )
    return low <= value <= high and (high - low) * 2 ** (bits - 2) <= (abs(value) or 1)
