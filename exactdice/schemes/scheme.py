"""The public class of schemes."""

import bisect
import copy
import itertools
import random
from collections.abc import Iterable, Sequence
from typing import Any, Self

from exactdice.arith.convert import is_sympy
from exactdice.arith.lazy import Forgetful, lazy
from exactdice.arith.text import brief
from exactdice.die.chances import as_key, selected, sides
from exactdice.die.die import Die, DieLike, is_fair, is_symbolic, ordered_faces, with_real_chances
from exactdice.die.weights import Face
from exactdice.errors import DiceError
from exactdice.reals.real import Real, as_fraction, resolved
from exactdice.schemes.cases import runs_of
from exactdice.schemes.explain import Words, explain
from exactdice.schemes.rejection import Rejection
from exactdice.schemes.tree import IrrationalTree, RationalTree, Tree
from exactdice.waiting import WaitingTime

METHODS = ("digit", "rejection")

_SYSTEM = random.SystemRandom()


class Scheme(Forgetful):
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
        self._die = Die(die)
        base = sides(self._die)
        if base < 2:
            raise DiceError("a scheme needs a die with at least two different faces, got one side")
        if not is_fair(self._die):
            raise DiceError(f"a scheme needs a fair die, but {brief(self._die)} is loaded")
        goal = _read_target(target)
        self._rule: Rejection | Tree
        self._faces: Sequence[Face]
        if isinstance(goal, Die):
            self._faces, runs = ordered_faces(goal), runs_of(goal)
            self._sizes: Sequence[int] = [run.size for run in runs]
            self._rule = (RationalTree if method == "digit" else Rejection)(runs, base)
        elif method == "digit":
            self._faces, self._sizes, self._rule = [True, False], [1, 1], IrrationalTree(goal, base)
        else:
            raise DiceError(
                f"rejection needs a rational chance, and {brief(target)} is irrational or not "
                "known as a fraction; use the digit method"
            )
        self._name = f"Scheme({brief(target)}, {brief(self._die)}, method={method!r})"

    @lazy
    def _outcomes(self) -> Die:
        chances = self._rule.chances()
        if self._kept is not None:
            kept = sorted(self._kept)
            if len(kept) == 1:
                return Die([self._faces[kept[0]]])
            return Die({self._faces[i]: chances[self._run_of(i)] for i in kept})
        if len(chances) == 1:
            return Die(self._faces)
        each = itertools.chain.from_iterable(map(itertools.repeat, chances, self._sizes))
        table = dict(zip(self._faces, each, strict=True))
        return with_real_chances(table) if isinstance(chances[0], Real) else Die(table)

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
    def outcomes(self) -> Die:
        """The chance of each outcome, added up from the cases that the rule gives it."""
        return self._outcomes

    @property
    def duration(self) -> WaitingTime:
        """The number of throws."""
        return WaitingTime(self._rule.duration(self._kept_sizes), self._name, "throws")

    @property
    def trials(self) -> WaitingTime:
        """The number of rounds. In the digit method, each throw is one."""
        return WaitingTime(self._rule.trials(self._kept_sizes), self._name, "rounds")

    def given(self, outcome: Any) -> Self:
        """Return the scheme conditioned on an outcome, or on those that pass a predicate.

        Its outcomes, duration, trials and samples are conditioned. The rule stays the same.
        """
        faces = selected(self.outcomes, outcome)
        scheme = copy.copy(self)  # which forgets what was worked out
        if len(faces) < self._ends[-1]:
            scheme._kept = frozenset(_indices(self._faces, faces))
        scheme._name = f"{self._name}.given({getattr(outcome, '__name__', None) or brief(outcome)})"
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

    def sample(self, rng: random.Random | None = None) -> Any:
        """Return a random outcome, without bias. The default source is SystemRandom."""
        if rng is None:
            rng = _SYSTEM
        elif not isinstance(rng, random.Random):
            raise DiceError(f"rng must be a random.Random, got {brief(rng)}")
        if self._kept is not None:
            return self._conditioned.sample(rng)
        return self._faces[self._rule.sample(rng)]

    @lazy
    def _conditioned(self) -> "Scheme":
        return Scheme(self.outcomes, self._die)

    def explain(self) -> str:
        """Return instructions that a person can follow at the table."""
        is_bet = self._ends[-1] <= 2 and all(isinstance(face, bool) for face in self._faces)
        return explain(self._rule, Words(ordered_faces(self._die), self._faces, is_bet))

    def __repr__(self) -> str:
        return self._name


def _indices(faces: Sequence[Face], wanted: list[Face]) -> Iterable[int]:
    if isinstance(faces, range):
        return (faces.index(int(face)) for face in wanted)
    chosen = set(wanted)
    return (index for index, face in enumerate(faces) if face in chosen)


def _is_notation(text: str) -> bool:
    """Tell dice notation from an expression for a chance, in which no name has a "d"."""
    return "d" in text.lower() and not text.lower().strip("0123456789d%+- ")


def _read_target(target: Any) -> Die | Real:
    """Return a die with whole weights, or a chance that is not known as a fraction."""
    is_listed = (
        isinstance(target, Iterable) and not isinstance(target, str) and not is_sympy(target)
    )
    if is_listed or (isinstance(target, str) and _is_notation(target)):
        die = Die(target)
        if is_symbolic(die):
            raise DiceError("a scheme needs numbers as weights, not symbols")
        return die
    chance = resolved(Real(target))
    exact = as_fraction(chance)
    if not 0 <= chance <= 1:
        shown = brief(target if exact is None else exact)
        raise DiceError(f"probability must be between 0 and 1, got {shown}")
    return chance if exact is None else Die({True: exact, False: 1 - exact})
