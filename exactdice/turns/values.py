"""The value of turns, from what their moves are worth. Many turns with the same dice go at once.

    last(hand)      = the most that an option of the hand is worth
    mean(keep)      = the mean of mean(keep and one more die);  mean(hand) = last(hand)
    best(keep)      = the most of mean(keep), and of best(keep less one die)
    the roll before has last(hand) = best(hand), and the turn is worth mean(no dice) of the first

All of it is done in whole numbers. A mean is left as a weighted sum, so each roll multiplies the
denominator by total**dice. No comparison is left to floats, and so a near tie needs no care.

An array has an axis for the limbs, one for the keeps, hands or moves, and one for the turns.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import gmpy2
import numpy as np
from gmpy2 import mpq, mpz

from exactdice.decisions.scaling import gain_of
from exactdice.linalg.arrays import Indices, moves_of, view
from exactdice.linalg.limbs import Limbs, LongArray, LongIntegers, Objects
from exactdice.tuning import TUNING
from exactdice.turns.keeps import Keeps
from exactdice.turns.model import NOT_ALLOWED, Menu, Option, TurnModel


class Layer(NamedTuple):
    """The keeps of one size, and their neighbours."""

    keeps: slice
    added: Indices  # for each face, what one more die makes of each keep
    dropped: list[tuple[Indices, Indices]]  # pairs of keeps, of which the second has a die fewer


class _Worths(NamedTuple):
    """The worth of some moves, over one denominator. Their array has no axis for the turns yet."""

    numerators: LongArray
    denominator: mpz
    integers: LongIntegers


class TurnValues:
    """Works out the turns of a model. values[node] must be known wherever their moves lead.

    The `sign` of a turn is 1 if its player wants the value high, and -1 if low.
    """

    def __init__(self, model: TurnModel) -> None:
        self._model = model
        effects = model.outline.effects
        self._swaps = np.array([effect.swaps for effect in effects], np.int64)
        # A move with a swap is worth gain + 1 - v. The 1 is here, and `_worths` negates v.
        self._constants = [gain_of(effect) + effect.swaps for effect in effects]
        self._known_layers: dict[Keeps, list[Layer]] = {}
        self._known_readings: dict[Option, Indices] = {}

    def means(self, nodes: Sequence[int], values: Sequence[mpq], sign: int) -> list[mpq]:
        """Return the mean worth of the move with which each turn ends, under best play.

        The turns have the same keeps and rolls. They are quickest if equal menus stand together.
        """
        menu = self._model.menu(nodes[0])
        worths = self._worths(nodes, values, sign)
        keeps = menu.keeps
        integers = worths.integers
        hands = self._last_hands(nodes, worths)
        for _ in range(menu.rolls - 1):
            hands = self._best_keeps(keeps, self._keep_means(keeps, hands, integers), integers)
        hand_weights = np.array(keeps.hand_weights, hands.dtype)
        numerators = integers.numbers_in(
            np.einsum("h,lht->lt", hand_weights, integers.carried(hands))
        )
        denominator = sign * worths.denominator * mpz(keeps.total) ** menu.dice_rolled
        return [mpq(numerator, denominator) for numerator in numerators]

    def stages(self, node: int, values: Sequence[mpq], sign: int) -> list[list[mpq]]:
        """Return the mean worth of each keep of one turn, with 1, 2, ... rolls left."""
        menu = self._model.menu(node)
        worths = self._worths([node], values, sign)
        keeps = menu.keeps
        integers = worths.integers
        denominator = sign * worths.denominator
        hands = self._last_hands([node], worths)
        stages = []
        for _ in range(menu.rolls - 1):
            means = self._keep_means(keeps, hands, integers)
            denominator *= keeps.total**keeps.dice
            numerators = integers.numbers_in(means[:, :, 0])
            stages.append([mpq(numerator, denominator) for numerator in numerators])
            hands = self._best_keeps(keeps, means, integers)
        return stages

    # From the values of the nodes to the last hands

    def _worths(self, nodes: Sequence[int], values: Sequence[mpq], sign: int) -> _Worths:
        """Return what each move of the turns is worth, times the sign."""
        model = self._model
        moves, _ = moves_of(view(model.row_starts), np.asarray(nodes))
        effect_ids = view(model.effect_ids)[moves]
        arrivals = 2 * view(model.targets)[moves].astype(np.int64) + self._swaps[effect_ids]
        used_effects, effect_places = np.unique(effect_ids, return_inverse=True)
        used_arrivals, arrival_places = np.unique(arrivals, return_inverse=True)

        # Each move is worth the sum of two of these terms.
        terms = [self._constants[effect_id] for effect_id in used_effects.tolist()]
        for arrival in used_arrivals.tolist():
            target, swaps = divmod(arrival, 2)
            if swaps:
                terms.append(-values[target])
            else:
                terms.append(values[target])
        denominators = [term.denominator for term in terms]
        denominator = gmpy2.lcm(*set(denominators))
        factors = {own: sign * (denominator // own) for own in set(denominators)}
        whole = [
            term.numerator * factors[own] for term, own in zip(terms, denominators, strict=True)
        ]

        integers = _integers_for(model.menu(nodes[0]), len(nodes), whole)
        table = integers.array_of(whole)
        numerators = table.take(effect_places, axis=1)
        numerators += table.take(len(used_effects) + arrival_places, axis=1)
        return _Worths(numerators, denominator, integers)

    def _last_hands(self, nodes: Sequence[int], worths: _Worths) -> LongArray:
        """Return the worth of each hand of each turn, with its best option."""
        limbs = len(worths.numerators)
        hands = []
        first = 0
        for menu, run in itertools.groupby(map(self._model.menu, nodes)):
            turns = len(list(run))
            last = first + turns * menu.first_moves[-1]
            by_turn = worths.numerators[:, first:last].reshape(limbs, turns, -1)
            by_move = np.ascontiguousarray(by_turn.transpose(0, 2, 1))
            first_option, *other_options = self._moves_by_option(menu)
            best = by_move.take(first_option, axis=1)
            for moves in other_options:
                worths.integers.raise_to(best, by_move.take(moves, axis=1))
            hands.append(best)
            first = last
        return np.concatenate(hands, axis=2)

    def _moves_by_option(self, menu: Menu) -> Indices:
        """Return the move of each option and hand. Where it is refused, take an allowed one."""
        for option in menu.options:
            if option not in self._known_readings:
                self._known_readings[option] = np.array(option.readings)
        readings = np.array([self._known_readings[option] for option in menu.options])
        is_allowed = readings != NOT_ALLOWED
        moves = readings + np.array(menu.first_moves[:-1])[:, np.newaxis]
        substitutes = np.where(is_allowed, moves, 0).max(axis=0)
        allowed_moves: Indices = np.where(is_allowed, moves, substitutes)
        return allowed_moves

    # From the last hands back to the first roll

    def _layers(self, keeps: Keeps) -> list[Layer]:
        if keeps not in self._known_layers:
            self._known_layers[keeps] = _layers_of(keeps)
        return self._known_layers[keeps]

    def _keep_means(self, keeps: Keeps, hands: LongArray, integers: LongIntegers) -> LongArray:
        """Return the mean worth of the hands that each keep leads to, times total**dice."""
        layers = self._layers(keeps)
        hands = integers.carried(hands)
        limbs, _, turns = hands.shape
        means = np.empty((limbs, keeps.count, turns), hands.dtype)
        means[:, keeps.first_hand :] = hands
        for layer in reversed(layers[:-1]):
            weighted_sum = means[:, layer.keeps]
            weighted_sum[:] = 0
            for weight, larger in zip(keeps.weights, layer.added, strict=True):
                term = means.take(larger, axis=1)
                if weight != 1:
                    term *= weight
                weighted_sum += term
        for size, layer in enumerate(layers):  # so far, only the dice that are rolled have counted
            means[:, layer.keeps] *= keeps.total**size
        return means

    def _best_keeps(self, keeps: Keeps, means: LongArray, integers: LongIntegers) -> LongArray:
        """Return the highest mean among the keeps of each hand. The means are overwritten."""
        for layer in self._layers(keeps):
            for larger, smaller in layer.dropped:
                best = means.take(larger, axis=1)
                integers.raise_to(best, means.take(smaller, axis=1))
                means[:, larger] = best
        return means[:, keeps.first_hand :]


def _integers_for(menu: Menu, turns: int, numbers: Sequence[mpz]) -> LongIntegers:
    """Return limbs for many numbers that are not too long; else Python's own integers."""
    keeps = menu.keeps
    growth = max(2, keeps.total**keeps.dice)  # by a roll, or by the sum of two terms
    bits = max(max(numbers), -min(numbers)).bit_length() + menu.denominator_bits
    is_wide = turns * keeps.hand_count >= TUNING.limb_hands
    if is_wide and bits <= TUNING.limb_bits and Limbs.can_grow_by(growth):
        return Limbs(growth)
    return Objects()


def _layers_of(keeps: Keeps) -> list[Layer]:
    layers = []
    for numbers in keeps.of_size:
        own = slice(numbers.start, numbers.stop)
        dropped = []
        for rank in range(max(map(len, keeps.dropped[own]))):  # so that no keep stands twice in one
            larger = [keep for keep in numbers if rank < len(keeps.dropped[keep])]
            smaller = [keeps.dropped[keep][rank] for keep in larger]
            dropped.append((np.array(larger), np.array(smaller)))
        layers.append(Layer(own, np.array(keeps.added[own]).T, dropped))
    return layers
