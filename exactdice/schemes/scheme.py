"""The class Scheme: a target distribution, a fair die, and the rule that turns one into the other.

The rules, in `tree` and `rejection`, know only whole numbers: throws from 0, and outcomes by their
index. This module reads the user's target and die, and translates faces to those numbers and back.
"""

import bisect
import itertools
import random
import re
from collections.abc import Iterable, Sequence
from typing import Any, Self, overload

from exactdice.arith.convert import is_sympy
from exactdice.arith.inputs import Number
from exactdice.arith.lazy import Forgetful, lazy
from exactdice.arith.sampling import Source, drawn, source_of
from exactdice.arith.text import brief
from exactdice.arith.types import Rational
from exactdice.die import (
    Chances,
    Die,
    DieLike,
    Face,
    as_key,
    as_reals,
    is_fair,
    is_irrational,
    is_list,
    is_notation,
    is_symbolic,
    ordered_faces,
    selected,
    sides,
)
from exactdice.errors import DiceError, warn
from exactdice.games import Condition, Process, conditioned_name
from exactdice.reals import Real, as_fraction, resolved
from exactdice.schemes.cases import runs_of
from exactdice.schemes.explain import Words, explain
from exactdice.schemes.rejection import Rejection
from exactdice.schemes.tree import IrrationalTree, RationalTree, Tree
from exactdice.storing import stored_as
from exactdice.waiting import WaitingTime

METHODS = ("digit", "rejection")


class Scheme(Process, Forgetful):
    """A way to get a chance, or any finite distribution, from throws of a fair die.

    Args:
        target: A chance, such as "1/7" or "1/pi", which has the outcomes True and False. Or a
            distribution: a Die, or the faces or weights that make one.
        die: The fair die that is thrown, or its number of sides.
        method: "digit" is the tree of Knuth and Yao, which takes the fewest throws on average.
            "rejection" repeats one simple round, and needs a rational target.

    Raises:
        DiceError: If the die is loaded or has one side, the chance is not from 0 to 1, the weights
            have symbols, or the method does not fit.
        UndecidedError: If a chance cannot be told from a fraction whose digits end within 64
            places. If they end later, a play that gets so far raises it.

    Examples:
        >>> Scheme("1/7").duration.mean
        Fraction(6, 5)
        >>> Scheme("1/7").play([6, 2])
        True
    """

    _kept: frozenset[int] | None = None  # the indices of the outcomes that are taken as given

    def __init__(
        self, target: Number | DieLike, die: DieLike = 6, *, method: str = "digit"
    ) -> None:
        if method not in METHODS:
            raise DiceError(f"method must be 'digit' or 'rejection', got {brief(method)}")
        self._die = _read_die(die)
        base = sides(self._die)
        goal = _read_target(target)
        self._rule: Rejection | Tree
        self._faces: Sequence[Face] = ordered_faces(goal)
        if not is_irrational(goal):
            if method == "digit":
                self._rule = RationalTree(runs_of(goal), base)
            else:
                self._rule = Rejection(runs_of(goal), base)
        elif method == "digit":
            self._rule = IrrationalTree([Real(chance) for chance in goal.values()], base)
        else:
            raise DiceError(
                f"rejection needs a rational chance, and {brief(target)} is irrational or not "
                "known as a fraction; use the digit method"
            )
        self._name = f"Scheme({brief(target)}, {brief(self._die)}, method={method!r})"

    def _recipe(self) -> tuple[Any, ...]:
        if isinstance(self._rule, Rejection):
            method = "rejection"
        else:
            method = "digit"
        return _restored, self._dealt(None), self._die, method, self._kept, self._name

    @property
    def _sizes(self) -> Sequence[int]:
        return self._rule.sizes

    @lazy
    def _outcomes(self) -> Die:
        return self._dealt(self._kept)

    def _dealt(self, given: frozenset[int] | None) -> Die:
        """Return the die that the rule makes, on the outcomes with the given indices or on all."""
        chances = self._rule.chances()
        if given is not None:
            kept = sorted(given)
            if len(kept) == 1:
                return Die([self._faces[kept[0]]])
            return Die({self._faces[i]: chances[self._run_of(i)] for i in kept})
        if len(chances) == 1:
            return Die(self._faces)
        each = []
        for chance, size in zip(chances, self._sizes, strict=True):
            each += [chance] * size
        return Die(dict(zip(self._faces, each, strict=True)))

    @lazy
    def _ends(self) -> list[int]:
        """The number of outcomes up to the end of each run."""
        return list(itertools.accumulate(self._sizes))

    def _run_of(self, index: int) -> int:
        return bisect.bisect_right(self._ends, index)

    @property
    def _kept_sizes(self) -> list[int] | None:
        """How many outcomes of each run are taken as given."""
        if self._kept is None:
            return None
        sizes = [0] * len(self._sizes)
        for index in self._kept:
            sizes[self._run_of(index)] += 1
        return sizes

    @property
    def outcomes(self) -> Die[Rational | Real]:
        """The chance of each outcome, added up from the cases that the rule gives it.

        Examples:
            >>> Scheme("1/7").outcomes[True]
            Fraction(1, 7)
        """
        return self._outcomes

    def _certified_outcomes(self) -> Chances[Real]:
        return as_reals(self.outcomes)

    @property
    def duration(self) -> WaitingTime[Rational | Real]:
        """The number of throws.

        Examples:
            >>> Scheme("1/7", method="rejection").duration.mean
            Fraction(72, 7)
        """
        return WaitingTime(self._rule.duration(self._kept_sizes), self._name, "throws")

    @property
    def trials(self) -> WaitingTime:
        """The number of rounds. In the digit method, each throw is one.

        Examples:
            >>> Scheme("1/7", method="rejection").trials.mean
            Fraction(36, 7)
        """
        return WaitingTime(self._rule.trials(self._kept_sizes), self._name, "rounds")

    def given(self, outcome: Condition) -> Self:
        """Return the scheme conditioned on an outcome, or on those that pass a predicate.

        Its outcomes, duration, trials and samples are conditioned. The rule stays the same.

        Args:
            outcome: An outcome, or a function that tells which outcomes count.

        Raises:
            DiceError: If no outcome fits.

        Examples:
            >>> Scheme("1/7").given(True).duration.mean
            Fraction(72, 35)
        """
        faces = selected(self.outcomes, outcome)
        scheme = type(self).__new__(type(self))
        vars(scheme).update(self.__getstate__())  # which forgets what was worked out
        if len(faces) < self._ends[-1]:
            scheme._kept = frozenset(_indices(self._faces, faces))
        scheme._name = conditioned_name(self._name, outcome)
        return scheme

    def play(self, rolls: Iterable[Face]) -> Face | None:
        """Return the outcome of these rolls, or None if more are needed.

        Args:
            rolls: Faces of the die, in the order in which they fell. Spare ones are ignored.

        Raises:
            DiceError: If a roll is not a face of the die.

        Examples:
            >>> scheme = Scheme("1/7")
            >>> scheme.play([3]), scheme.play([6]), scheme.play([6, 2])
            (False, None, True)
        """
        if not isinstance(rolls, Iterable):
            raise DiceError(f"play needs a list of rolls, got {brief(rolls)}")
        throws: Iterable[int] = map(self._throw, rolls)
        # A slip in a list is named even among the spare rolls; an iterator may be endless.
        if isinstance(rolls, Sequence):
            throws = list(throws)
        index = self._rule.play(throws)
        if index is None:
            return None
        return self._faces[index]

    @lazy
    def _throws(self) -> range | dict[Face, int]:
        """The die's faces, in a form that finds the number of each, from 0."""
        faces = ordered_faces(self._die)
        if isinstance(faces, range):
            return faces
        return {face: throw for throw, face in enumerate(faces)}

    def _throw(self, roll: Face) -> int:
        if roll not in self._die:
            raise DiceError(f"the roll {brief(roll)} is not a face of {brief(self._die)}")
        throws = self._throws
        if isinstance(throws, range):
            return throws.index(int(roll))
        return throws[as_key(roll)]

    @overload
    def sample(self, rng: Source = None, size: None = None) -> Face: ...
    @overload
    def sample(self, rng: Source = None, size: int = ...) -> list[Face]: ...
    def sample(self, rng: Source = None, size: int | None = None) -> Face | list[Face]:
        """Return a random outcome without bias, or a list of them.

        Args:
            rng: A random.Random, or a numpy Generator. The default is SystemRandom.
            size: The length of the list. Without it, one outcome is returned.

        Raises:
            DiceError: If `rng` is no such source, or `size` is not a whole number from 0 on.

        Examples:
            >>> import random
            >>> Scheme("1/pi").sample(random.Random(1), size=4)
            [True, False, True, True]
        """
        if size is not None:
            return drawn(self.sample, rng, size)
        if self._kept is not None:
            return self._conditioned.sample(rng)
        if not isinstance(rng, random.Random):
            rng = source_of(rng)
        return self._faces[self._rule.sample(rng)]

    @lazy
    def _conditioned(self) -> "Scheme":
        return Scheme(self.outcomes, self._die)

    def explain(self) -> str:
        """Return instructions that a person can follow at the table.

        Examples:
            >>> print(Scheme("1/7").explain())
            Roll until you get something other than 6.
            You win if that took an even number of rolls; otherwise you lose.
        """
        is_bet = self._ends[-1] <= 2 and all(isinstance(face, bool) for face in self._faces)
        return explain(self._rule, Words(ordered_faces(self._die), self._faces, is_bet))

    def __repr__(self) -> str:
        return self._name


@stored_as("scheme")
def _restored(target: Die, die: Die, method: str, kept: frozenset[int] | None, name: str) -> Scheme:
    scheme = Scheme(target, die, method=method)
    scheme._kept = kept
    scheme._name = name
    return scheme


def _indices(faces: Sequence[Face], wanted: list[Face]) -> Iterable[int]:
    if isinstance(faces, range):
        return (faces.index(int(face)) for face in wanted)
    chosen = set(wanted)
    return (index for index, face in enumerate(faces) if face in chosen)


def _read_die(given: DieLike) -> Die:
    """Return the die that is thrown, which must be fair."""
    die: Die = Die(given)
    if not isinstance(given, Die):
        first_faces = itertools.islice(die, 99)
        if any(isinstance(face, Die) for face in first_faces):
            warn(
                "the faces of this die are dice, so one of them is picked and none is rolled; for "
                "dice that are thrown together, pass Die(5).together(6)"
            )
    if sides(die) < 2:
        raise DiceError("a scheme needs a die with at least two different faces, got one side")
    if not is_fair(die):
        raise DiceError(f"a scheme needs a fair die, but {brief(die)} is loaded")
    return die


def _read_target(target: Number | DieLike) -> Die:
    """Return the target as a die. A chance has the faces True and False."""
    if isinstance(target, str):
        # 0,5 is a chance with the wrong decimal sign.
        if is_notation(target) or (is_list(target) and not re.fullmatch(r"\d+,\d+", target)):
            return _read_distribution(target)
    elif isinstance(target, WaitingTime) or (isinstance(target, Iterable) and not is_sympy(target)):
        return _read_distribution(target)
    return _read_chance(target)


def _read_distribution(target: DieLike) -> Die:
    die: Die = Die(target)
    if is_symbolic(die):
        raise DiceError("a scheme needs numbers as weights, not symbols")
    return die


def _read_chance(target: Number) -> Die:
    chance = resolved(Real(target))
    if not 0 <= chance <= 1:
        exact = as_fraction(chance)
        if exact is not None:
            target = exact
        raise DiceError(f"probability must be between 0 and 1, got {brief(target)}")
    return Die({True: chance, False: 1 - chance})
