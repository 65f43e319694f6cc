"""Random games with choices, and their values from every pair of policies."""

import itertools
import math
from fractions import Fraction as F
from typing import NamedTuple

from exactdice import Choice, Gain, Stop, Swap
from tests import naive

MIXED = "a chance of both infinities"
SWINGING = "gains and losses for ever, with no drift"


class Move(NamedTuple):
    kind: str  # "state", "choice" or "stop"
    name: object  # the number of a state or a choice; a payoff
    gain: F
    swaps: bool


class Table(NamedTuple):
    rolls: list  # for each state, (weight, move) for each face
    choices: list  # for each choice, (player, a move for each option)
    start: Move
    per_roll: F
    never: F
    minimize: bool

    def target(self, move):
        if move.kind == "stop":
            target = Stop(move.name)
        elif move.kind == "state":
            target = move.name
        else:
            target = Choice(self.options, player=self.choices[move.name][0], at=move.name)
        if move.swaps:
            target = Swap(target)
        if move.gain:
            target = Gain(move.gain, target)
        return target

    def options(self, at):
        return dict(enumerate(map(self.target, self.choices[at][1])))

    def arguments(self):
        """Return those of the BestPlay."""
        return {
            "step": lambda state, face: self.target(self.rolls[state][face][1]),
            "start": self.target(self.start),
            "die": lambda state: dict(enumerate(weight for weight, _ in self.rolls[state])),
            "per_roll": self.per_roll,
            "never": self.never,
            "minimize": self.minimize,
        }


def random_table(rng, states, choices, *, most_options=3):
    """Each table has its own mix of gains, swaps, stops, long numbers and cycles."""
    gaining = rng.choice([0, 0.2, 0.6])
    swapping = rng.choice([0, 0, 0.3])
    stopping = rng.choice([0.1, 0.3])
    returning = rng.choice([0.1, 1, 1])
    heaviest = rng.choice([1, 4, 4, 2**31, 2**61])
    unit = rng.choice([1, 1, F(1, 3), 2**31 - 1, 2**60 + 1])
    nudge = rng.choice([0, 0, F(1, 10**25)])
    leaking = rng.random() < 0.4
    players = rng.choice([[0], [1], [0, 1], [0, 1]])

    def amount():
        return rng.randint(-3, 3) * unit + rng.randint(0, 1) * nudge

    def move(progress):
        """Return a move from so far through the game. Most lead on, unless the table returns."""
        gain = amount() * (rng.random() < gaining)
        swaps = rng.random() < swapping
        kind, count = rng.choice([("state", states), ("choice", choices)])
        lowest = 0 if rng.random() < returning else int(progress * count) + 1
        if rng.random() < stopping or lowest >= count:
            return Move("stop", amount(), gain, swaps)
        return Move(kind, rng.randrange(lowest, count), gain, swaps)

    def faces(state):
        moves = [move(state / states) for _ in range(rng.randint(1, 3))]
        if rng.random() < 0.3:  # the same target again, perhaps with a swap
            moves.append(moves[0]._replace(swaps=rng.random() < 2 * swapping))
        if leaking:
            moves.append(Move("stop", amount(), 0, False))
        return [(rng.randint(1, heaviest), each) for each in moves]

    def options(choice):
        return [move(choice / choices) for _ in range(rng.randint(1, most_options))]

    return Table(
        [faces(state) for state in range(states)],
        [(rng.choice(players), options(choice)) for choice in range(choices)],
        move(0)._replace(kind=rng.choice(["state", "choice"]), name=0),
        per_roll=rng.choice([0, 0, amount()]),
        never=rng.choice([F(1, 2), F(1, 2), 0, -2]),
        minimize=rng.random() < 0.3,
    )


def _moves(table, node, picks):
    """Return (chance, next node, the first mover's gain). A node is (kind, name, side)."""
    kind, name, side = node
    cost = 0
    if kind == "stop":
        return []
    if kind == "start":
        row = [(1, table.start)]
    elif kind == "state":
        row, cost = table.rolls[name], table.per_roll
    else:
        row = [(1, table.choices[name][1][pick]) for pick in picks(name, side)]
    total = sum(weight for weight, _ in row)
    return [
        (F(weight, total), (m.kind, m.name, side ^ m.swaps), (-1) ** side * (m.gain + cost))
        for weight, m in row
    ]


START = "start", 0, 0


def _chain(table, picks):
    rows = {}
    waiting = [START]
    for node in waiting:
        if node not in rows:
            rows[node] = _moves(table, node, picks)
            waiting += [target for _, target, _ in rows[node]]
    return rows


def worth(table, policy):
    """Return the first mover's mean under policy[choice, side]; or MIXED, or SWINGING."""
    rows = _chain(table, lambda name, side: [policy[name, side]])
    targets = {node: [target for _, target, _ in row] for node, row in rows.items()}
    known, endless = {}, set()
    for part in naive.closed_classes(targets):
        kind, name, side = part[0]
        value = table.never
        if kind == "stop":
            value = 1 - name if side else name
        elif any(gain for node in part for _, _, gain in rows[node]):
            shares = naive.stationary(part, lambda node: [move[:2] for move in rows[node]])
            drift = sum(shares[i] * p * gain for i in part for p, _, gain in rows[i])
            endless.add(math.copysign(math.inf, drift) if drift else SWINGING)
        known |= dict.fromkeys(part, value)
    if SWINGING in endless:
        return SWINGING
    if endless:
        return MIXED if len(endless) > 1 else endless.pop()
    rest = [node for node in rows if node not in known]
    matrix = [[(i == j) - sum(p for p, k, _ in rows[i] if k == j) for j in rest] for i in rest]
    right = [sum(p * (gain + known.get(k, 0)) for p, k, gain in rows[i]) for i in rest]
    return naive.solve(matrix, right)[0]


class Enumeration:
    """The worth of every pair of policies. A decision is (choice, side)."""

    def __init__(self, table):
        def every(name, _):
            return range(len(table.choices[name][1]))

        self.decisions = [node[1:] for node in _chain(table, every) if node[0] == "choice"]
        self._signs = [
            (-1) ** (table.choices[name][0] + side + table.minimize)
            for name, side in self.decisions
        ]
        self.worths = {
            picks: worth(table, dict(zip(self.decisions, picks, strict=True)))
            for picks in itertools.product(*(every(*each) for each in self.decisions))
        }

    def secured(self, picks, player):
        """Return the worst that can happen to a player who keeps to these picks."""
        own = [k for k, sign in enumerate(self._signs) if sign == player]
        worths = (x for other, x in self.worths.items() if all(other[k] == picks[k] for k in own))
        return player * min(-math.inf if x is MIXED else player * x for x in worths)

    def bounds(self):
        """Return the most that the maximiser can secure, and the least that the minimiser can."""
        low = max(self.secured(picks, 1) for picks in self.worths)
        high = min(self.secured(picks, -1) for picks in self.worths)
        return low, high
