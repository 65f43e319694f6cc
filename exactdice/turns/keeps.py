"""The keeps of a number of equal dice: every multiset of faces, from no dice up to all of them.

A keep of all the dice is a hand. To roll the other dice is to add one die at a time, and every keep
of a hand is reached by dropping one die at a time. So those two relations are all that is listed.
"""

import itertools
import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

from exactdice.arith.lazy import lazy
from exactdice.die import Face
from exactdice.die.hands import Hand
from exactdice.storing import Stored, stored_as


@stored_as("keeps")
class Keeps(Stored):
    """The keeps are numbered by their size, and then in dictionary order. Pickles rely on that.

    The hands come last, and have numbers of their own: hand h is the keep first_hand + h.
    """

    def __init__(self, dice: int, faces: Sequence[Face], weights: Sequence[int]) -> None:
        self.dice = dice
        self.faces = faces  # in order
        self.weights = weights
        self.total = sum(weights)
        self._keeps: list[tuple[int, ...]] = []  # each as the places of its faces
        self.of_size: list[range] = []
        for size in range(dice + 1):
            first = len(self._keeps)
            self._keeps += itertools.combinations_with_replacement(range(len(faces)), size)
            self.of_size.append(range(first, len(self._keeps)))
        self._numbers = {keep: number for number, keep in enumerate(self._keeps)}
        self.count = len(self._keeps)
        self.first_hand = self.of_size[dice].start
        self.hand_count = len(self.of_size[dice])
        self._known_parts: dict[int, list[int]] = {}

    def _recipe(self) -> tuple[Any, ...]:
        return Keeps, self.dice, self.faces, self.weights

    def name(self, keep: int) -> Hand:
        """Return the faces of a keep."""
        return tuple(self.faces[place] for place in self._keeps[keep])

    @lazy
    def hands(self) -> list[Hand]:
        """The faces of each hand."""
        return list(itertools.combinations_with_replacement(self.faces, self.dice))

    @lazy
    def _places(self) -> dict[Face, int]:
        return {face: place for place, face in enumerate(self.faces)}

    def hand_of(self, faces: Sequence[Face]) -> int | None:
        """Return the hand that has these faces, in any order; None if the dice cannot show them."""
        try:
            places = sorted(self._places[face] for face in faces)
        except (KeyError, TypeError):
            return None
        if len(places) != self.dice:
            return None
        return self._numbers[tuple(places)] - self.first_hand

    @lazy
    def added(self) -> list[list[int]]:
        """For each keep that is no hand, the keep that one more die makes with each face."""
        larger = []
        for keep in self._keeps[: self.first_hand]:
            with_one_more = [sorted((*keep, face)) for face in range(len(self.faces))]
            larger.append([self._numbers[tuple(other)] for other in with_one_more])
        return larger

    @lazy
    def dropped(self) -> list[list[int]]:
        """For each keep, those that have one die fewer."""
        smaller: list[list[int]] = [[] for _ in self._keeps]
        for keep, larger in enumerate(self.added):
            for other in larger:
                smaller[other].append(keep)
        return smaller

    @property
    def part_count(self) -> int:
        """The number of keeps of all the hands: each face is either kept or not."""
        return math.comb(2 * len(self.faces) + self.dice - 1, self.dice)

    def parts(self, hand: int) -> list[int]:
        """Return the keeps of a hand: first those with the most dice, and then in their order."""
        if hand not in self._known_parts:
            parts: list[tuple[int, ...]] = [()]
            for face, count in Counter(self._keeps[self.first_hand + hand]).items():
                longer = []
                for copies in range(count + 1):
                    longer += [part + (face,) * copies for part in parts]
                parts = longer
            parts.sort(key=lambda part: (-len(part), part))
            self._known_parts[hand] = [self._numbers[part] for part in parts]
        return self._known_parts[hand]

    def rolled(self, keep_weights: Sequence[int]) -> list[int]:
        """Return the weight of each hand, after the other dice of these keeps are rolled.

        The weights of the hands add up to total**dice times those of the keeps.
        """
        weights = list(keep_weights)
        for size, keeps in enumerate(self.of_size):
            of_kept_dice = self.total**size
            for keep in keeps:
                weights[keep] *= of_kept_dice
        for keep, larger in enumerate(self.added):
            weight = weights[keep]
            if weight:
                for other, face_weight in zip(larger, self.weights, strict=True):
                    weights[other] += weight * face_weight
        return weights[self.first_hand :]

    @lazy
    def hand_weights(self) -> list[int]:
        """The weight of each hand, when all the dice are rolled."""
        return self.rolled([1] + [0] * (self.count - 1))
