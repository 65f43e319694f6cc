"""The public class of schemes."""

import bisect
import itertools
import random
import re
from collections.abc import Iterable, Sequence
from typing import Any, Self

from exactdice.arith.convert import is_sympy
from exactdice.arith.lazy import Forgetful, lazy
from exactdice.arith.text import brief
from exactdice.arith.types import Rational
from exactdice.die import (
    Chances,
    Die,
    DieLike,
    Face,
    Source,
    as_key,
    as_reals,
    drawn,
    is_fair,
    is_irrational,
    is_list,
    is_notation,
    is_symbolic,
    ordered_faces,
    selected,
    sides,
    source_of,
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

    A chance has the outcomes True and False. The method "digit" takes the fewest throws on
    average; "rejection" repeats one simple round, and needs a rational target.

    >>> Scheme("1/7").duration.mean
    Fraction(6, 5)
    >>> Scheme("1/7").play([6, 2])
    True
    """

    _kept: frozenset[int] | None = None  # the indices of the outcomes that are taken as given

    def __init__(self, target: Any, die: DieLike = 6, *, method: str = "digit") -> None:
        if method not in METHODS:
            raise DiceError(f"method must be 'digit' or 'rejection', got {brief(method)}")
        self._die: Die = Die(die)
        if not isinstance(die, Die) and any(
            isinstance(f, Die) for f in itertools.islice(self._die, 99)
        ):
            warn(
                "the faces of this die are dice, so one of them is picked and none is rolled; for "
                "dice that are thrown together, pass Die(5).together(6)"
            )
        base = sides(self._die)
        if base < 2:
            raise DiceError("a scheme needs a die with at least two different faces, got one side")
        if not is_fair(self._die):
            raise DiceError(f"a scheme needs a fair die, but {brief(self._die)} is loaded")
        goal = _read_target(target)
        self._rule: Rejection | Tree
        self._faces: Sequence[Face] = ordered_faces(goal)
        if not is_irrational(goal):
            self._rule = (RationalTree if method == "digit" else Rejection)(runs_of(goal), base)
        elif method == "digit":
            self._rule = IrrationalTree([Real(chance) for chance in goal.values()], base)
        else:
            raise DiceError(
                f"rejection needs a rational chance, and {brief(target)} is irrational or not "
                "known as a fraction; use the digit method"
            )
        self._name = f"Scheme({brief(target)}, {brief(self._die)}, method={method!r})"

    def _recipe(self) -> tuple[Any, ...]:
        method = "rejection" if isinstance(self._rule, Rejection) else "digit"
        return _restored, self._dealt(None), self._die, method, self._kept, self._name

    @property
    def _sizes(self) -> Sequence[int]:
        return self._rule.sizes

    @lazy
    def _outcomes(self) -> Die:
        return self._dealt(self._kept)

    def _dealt(self, given: frozenset[int] | None) -> Die:
        chances = self._rule.chances()
        if given is not None:
            kept = sorted(given)
            if len(kept) == 1:
                return Die([self._faces[kept[0]]])
            return Die({self._faces[i]: chances[self._run_of(i)] for i in kept})
        if len(chances) == 1:
            return Die(self._faces)
        each = itertools.chain.from_iterable(map(itertools.repeat, chances, self._sizes))
        return Die(dict(zip(self._faces, each, strict=True)))

    @lazy
    def _ends(self) -> list[int]:
        return list(itertools.accumulate(self._sizes))

    def _run_of(self, index: int) -> int:
        return bisect.bisect_right(self._ends, index)

    @property
    def _kept_sizes(self) -> list[int] | None:
        if self._kept is None:
            return None
        sizes = [0] * len(self._sizes)
        for index in self._kept:
            sizes[self._run_of(index)] += 1
        return sizes

    @property
    def outcomes(self) -> Die[Rational | Real]:
        """The chance of each outcome, added up from the cases that the rule gives it."""
        return self._outcomes

    def _certified_outcomes(self) -> Chances[Real]:
        return as_reals(self.outcomes)

    @property
    def duration(self) -> WaitingTime[Rational | Real]:
        """The number of throws."""
        return WaitingTime(self._rule.duration(self._kept_sizes), self._name, "throws")

    @property
    def trials(self) -> WaitingTime:
        """The number of rounds. In the digit method, each throw is one."""
        return WaitingTime(self._rule.trials(self._kept_sizes), self._name, "rounds")

    def given(self, outcome: Condition) -> Self:
        """Return the scheme conditioned on an outcome, or on those that pass a predicate.

        Its outcomes, duration, trials and samples are conditioned. The rule stays the same.
        """
        faces = selected(self.outcomes, outcome)
        scheme = type(self).__new__(type(self))
        vars(scheme).update(self.__getstate__())  # which forgets what was worked out
        if len(faces) < self._ends[-1]:
            scheme._kept = frozenset(_indices(self._faces, faces))
        scheme._name = conditioned_name(self._name, outcome)
        return scheme

    def play(self, rolls: Iterable[Face]) -> Any:
        """Return the outcome of these rolls, or None if more are needed. Spare ones are ignored."""
        if not isinstance(rolls, Iterable):
            raise DiceError(f"play needs a list of rolls, got {brief(rolls)}")
        throws = map(self._throw, rolls)
        # A slip in a list is named even among the spare rolls; an iterator may be endless.
        index = self._rule.play(list(throws) if isinstance(rolls, Sequence) else throws)
        return None if index is None else self._faces[index]

    @lazy
    def _throws(self) -> range | dict[Face, int]:
        faces = ordered_faces(self._die)
        return faces if isinstance(faces, range) else {face: k for k, face in enumerate(faces)}

    def _throw(self, roll: Face) -> int:
        if roll not in self._die:
            raise DiceError(f"the roll {brief(roll)} is not a face of {brief(self._die)}")
        throws = self._throws
        return throws.index(int(roll)) if isinstance(throws, range) else throws[as_key(roll)]

    def sample(self, rng: Source = None, size: int | None = None) -> Any:
        """Return a random outcome without bias, or a list of `size`.

        The default is SystemRandom.
        """
        if size is not None:
            return drawn(self.sample, rng, size)
        if self._kept is not None:
            return self._conditioned.sample(rng)
        return self._faces[
            self._rule.sample(rng if isinstance(rng, random.Random) else source_of(rng))
        ]

    @lazy
    def _conditioned(self) -> "Scheme":
        return Scheme(self.outcomes, self._die)

    def explain(self) -> str:
        """Return instructions that a person can follow at the table."""
        is_bet = self._ends[-1] <= 2 and all(isinstance(face, bool) for face in self._faces)
        return explain(self._rule, Words(ordered_faces(self._die), self._faces, is_bet))

    def __repr__(self) -> str:
        return self._name


@stored_as("scheme")
def _restored(target: Die, die: Die, method: str, kept: frozenset[int] | None, name: str) -> Scheme:
    scheme = Scheme(target, die, method=method)
    scheme._kept, scheme._name = kept, name
    return scheme


def _indices(faces: Sequence[Face], wanted: list[Face]) -> Iterable[int]:
    if isinstance(faces, range):
        return (faces.index(int(face)) for face in wanted)
    chosen = set(wanted)
    return (index for index, face in enumerate(faces) if face in chosen)


def _read_target(target: Any) -> Die:
    """Return the target as a die. A chance has the faces True and False."""
    if isinstance(target, str):  # 0,5 is a chance with the wrong decimal sign
        is_listed = is_notation(target) or (
            is_list(target) and not re.fullmatch(r"\d+,\d+", target)
        )
    else:
        is_listed = isinstance(target, Iterable) and not is_sympy(target)
    if is_listed:
        die = Die(target)
        if is_symbolic(die):
            raise DiceError("a scheme needs numbers as weights, not symbols")
        return die
    chance = resolved(Real(target))
    exact = as_fraction(chance)
    if not 0 <= chance <= 1:
        shown = brief(target if exact is None else exact)
        raise DiceError(f"probability must be between 0 and 1, got {shown}")
    return Die({True: chance, False: 1 - chance})
