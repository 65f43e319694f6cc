"""Random games with turns; their values by plain recursion; and the same rules without a Turn."""

import functools
import itertools
import math
import random
from collections import Counter
from fractions import Fraction as F

from exactdice import BestPlay, Choice, Gain, Stop, Swap, Turn

TINY = F(1, 10**40)  # a difference that no float can see


class RandomGame:
    """Each state has a Turn or a plain die. What a step returns depends on a seed alone."""

    def __init__(self, seed, *, has_cycles=False, players=None, only_rolls=None):
        rng = random.Random(seed)
        self.seed = seed
        self.has_cycles = has_cycles
        self.players = players
        self.size = rng.randint(1, 5)
        self.near_ties = rng.random() < 0.5
        is_alone = only_rolls is not None or rng.random() < 0.5
        self.deciders = players or (1 if is_alone else 2)
        self.swaps = not is_alone and not players and rng.random() < 0.5
        self.gaining = rng.choice([0, 0.3, 1])
        self.settings = {"players": players}
        if not players:
            self.settings = {"minimize": rng.random() < 0.5}
            self.settings["per_roll"] = rng.choice([0, 0, 1, F(-2, 3)])
        dice = [self._dice(rng) for _ in range(2)]
        self.dice = [self._turn(rng, *rng.choice(dice), only_rolls) for _ in range(self.size)]
        if only_rolls is None and self.size > 1 and rng.random() < 0.4:
            self.dice[rng.randrange(1, self.size)] = {"a": 1, "b": 2}

    def _dice(self, rng):
        faces = rng.choice([[1], [1, 2], [1, 2, 3], ["x", "o"], [-1, 0, 5]])
        weights = rng.choice([[1, 1, 1], [1, 1, 1], [3, 1, 2], [997, 2, 1], [10**9, 1, 7]])
        return rng.randint(1, 3), dict(zip(faces, weights, strict=False))

    def _turn(self, rng, dice, die, rolls):
        more = rng.choice(
            [
                {},
                {"options": ["p", "q"]},
                {"options": ["p", "q", "r"], "read": lambda option, hand: hand.count(hand[0])},
                {"options": lambda state: {"p", state}, "read": lambda option, hand: hand[-1]},
            ]
        )
        player = rng.randrange(self.deciders)
        return Turn(dice, die, rolls=rolls or rng.randint(1, 3), player=player, **more)

    def _number(self, rng):
        if self.players:
            return tuple(rng.randint(0, 3) for _ in range(self.players))
        if self.near_ties:
            return 1 + rng.randint(-1, 1) * TINY
        return rng.choice([0, 1, 2, -3, F(1, 3), F(-5, 7)])

    def _target(self, rng, state):
        later = range(0 if self.has_cycles else state + 1, self.size)
        target = rng.choice(later) if later and rng.random() < 0.7 else Stop(self._number(rng))
        if self.swaps and rng.random() < 0.4:
            target = Swap(target)
        if rng.random() < self.gaining:
            target = Gain(self._number(rng), target)
        return target

    def step(self, state, face):
        rng = random.Random(repr((self.seed, state, face)))
        die = self.dice[state]
        if isinstance(die, Turn) and die.options is not None:
            option, _ = face
            if option != "p" and rng.random() < 0.3:
                return None
        if rng.random() < 0.1:
            options = {label: self._target(rng, state) for label in "LR"}
            return Choice(options, player=rng.randrange(self.deciders))
        return self._target(rng, state)

    def play(self, **more):
        return BestPlay(self.step, 0, self.dice.__getitem__, **self.settings, **more)

    # What a player sees

    def last_targets(self, state, hand):
        """Return the target of each option that is allowed. Without options, the key is None."""
        turn = self.dice[state]
        if turn.options is None:
            return {None: self.step(state, hand)}
        options = [state, "p"] if callable(turn.options) else turn.options  # numbers sort first
        read = turn.read or (lambda option, hand: hand)
        found = {option: self.step(state, (option, read(option, hand))) for option in options}
        return {option: target for option, target in found.items() if target is not None}

    def hands_after(self, state, keep):
        """Return the chance of each hand, from every ordered roll of the other dice."""
        turn = self.dice[state]
        chances = Counter()
        for rolled in itertools.product(turn.die, repeat=turn.dice - len(keep)):
            chance = math.prod((turn.die[face] for face in rolled), start=F(1))
            chances[tuple(sorted(keep + rolled))] += chance
        return chances


def keeps_of(hand):
    masks = itertools.product([True, False], repeat=len(hand))
    return {tuple(itertools.compress(hand, mask)) for mask in masks}


class Recursion:
    """The values of a game without cycles, for one player or two."""

    def __init__(self, game, discount=1):
        self.game = game
        self.discount = discount
        self.value = functools.cache(self.value)
        self.values = functools.cache(self.values)

    def best_of(self, player, worths):
        return min(worths) if bool(player) != self.game.settings["minimize"] else max(worths)

    def worth(self, target):
        if isinstance(target, Gain):
            return target.amount + self.worth(target.then)
        if isinstance(target, Swap):
            return 1 - self.worth(target.then)
        if isinstance(target, Choice):
            return self.best_of(target.player, map(self.worth, target.options.values()))
        return target.outcome if isinstance(target, Stop) else self.value(target)

    def value(self, state):
        die = self.game.dice[state]
        if isinstance(die, Turn):
            mean = self.mean_after(state, die.rolls, ())
        else:
            weighted = [w * self.worth(self.game.step(state, face)) for face, w in die.items()]
            mean = F(sum(weighted)) / sum(die.values())
        return self.game.settings["per_roll"] + self.discount * mean

    def mean_after(self, state, rolls_left, keep):
        player = self.game.dice[state].player
        return sum(
            chance * self.best_of(player, self.values(state, rolls_left - 1, hand).values())
            for hand, chance in self.game.hands_after(state, keep).items()
        )

    def values(self, state, rolls_left, hand):
        if rolls_left:
            return {keep: self.mean_after(state, rolls_left, keep) for keep in keeps_of(hand)}
        targets = self.game.last_targets(state, hand)
        return {option: self.worth(target) for option, target in targets.items()}


def by_hand(game, discount=1, **more):
    """Return the BestPlay of the same game as a user would write it without a Turn.

    A state is the turn's, or (state, rolls left, keep). The first roll pays per_roll as a Gain, and
    has the discount as a chance to stop. The choices have the names that a Turn gives them.
    """
    settings = dict(game.settings)
    per_roll = settings.pop("per_roll", 0)

    def die(state):
        if isinstance(state, tuple):
            return dict(game.hands_after(state[0], state[2]))
        own = game.dice[state]
        if isinstance(own, Turn):
            own = game.hands_after(state, ())
        total = sum(own.values())
        return {"stop": 1 - discount, **{face: discount * F(w) / total for face, w in own.items()}}

    def at_hand(state, rolls_left, hand):
        if rolls_left:
            keeps = sorted(keeps_of(hand), key=lambda keep: (-len(keep), keep))
            options = {keep: (state, rolls_left, keep) for keep in keeps}
        else:
            options = game.last_targets(state, hand)
            for option, target in options.items():
                if isinstance(target, Choice):
                    target.at = "after", state, hand, option
        return Choice(options, player=game.dice[state].player, at=(state, rolls_left, hand))

    def step(state, face):
        if isinstance(state, tuple):
            return at_hand(state[0], state[1] - 1, face)
        if face == "stop":
            target = Stop()
        elif isinstance(game.dice[state], Turn):
            target = at_hand(state, game.dice[state].rolls - 1, face)
        else:
            target = game.step(state, face)
        return Gain(per_roll, target) if per_roll else target

    return BestPlay(step, 0, die, **settings, **more)
