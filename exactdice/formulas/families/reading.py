"""Read the rule of a family on symbols, as cases in which the moves are formulas.

Where the die has a symbol as its number of sides, the face is a symbol too. Each path through the
step then takes a range of faces, whose ends are the tightest of the path's bounds on the face.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import sympy

from exactdice.arith.convert import to_sympy
from exactdice.arith.types import Expression
from exactdice.die import Die, sides, weights
from exactdice.formulas.families.inequalities import Conditions, linear_terms
from exactdice.formulas.families.modes import Mode, N, Place, taken_apart
from exactdice.formulas.families.rule import FamilyRule, without_gains
from exactdice.formulas.families.symbolic import NotProved, Run, SymbolicInteger, form_of, paths
from exactdice.games import Stop, Swap
from exactdice.games.rule import Target, start_die

FACE = sympy.Symbol("f")

_LISTED_FACES = 30  # a fair die with more has a symbol as its face
_MOST_FACES = 200


class End(NamedTuple):
    """A Stop, and whether it has the outcome that is asked for."""

    is_wanted: bool


Arrival: TypeAlias = Place | End


class Move(NamedTuple):
    """Where a roll may lead. With `faces`, each from the first to the last has the weight."""

    weight: Expression
    arrival: Arrival
    faces: tuple[Expression, Expression] | None = None

    def conditions(self) -> Conditions:
        """Return the bounds on the face."""
        if self.faces is None:
            return ()
        first, last = self.faces
        return FACE - first, last - FACE

    def total_weight(self) -> Expression:
        """Return the weight of all its faces. It is positive, unless the move stays in place."""
        if self.faces is None:
            return self.weight
        first, last = self.faces
        return self.weight * (last - first + 1)


class Case(NamedTuple):
    """The moves from the states of a mode that meet some conditions. The start has no mode."""

    mode: Mode | None
    domain: Conditions
    own: Conditions
    moves: list[Move]
    sides: Expression | None = None  # of the die, if its faces come in ranges

    @property
    def conditions(self) -> Conditions:
        """All that holds in this case."""
        return *self.domain, *self.own

    @property
    def place(self) -> Place | None:
        """The state from which the moves go; None for the start."""
        if self.mode is None:
            return None
        return Place(self.mode, self.mode.variables)

    def total_weight(self) -> Expression:
        """Return what the weights are divided by."""
        if self.sides is not None:
            return self.sides
        return sympy.expand(sympy.Add(*(move.total_weight() for move in self.moves)))


class Reader:
    """Reads a rule, whose states must have these modes."""

    def __init__(self, rule: FamilyRule, modes: Sequence[Mode]) -> None:
        self._rule = rule
        self._modes = modes

    def start_cases(self, domain: Conditions) -> list[Case]:
        """Return where a play starts."""

        def moves(run: Run) -> list[Move]:
            start = self._rule.start(run.number(N))
            if type(start) is not Die:
                return [Move(sympy.S.One, self._arrival(run, start))]
            targets = _listed_weights(start_die(start))
            return _merged((weight, self._arrival(run, target)) for target, weight in targets)

        return [Case(None, domain, own, found) for own, found in paths(moves, domain)]

    def cases(self, mode: Mode, domain: Conditions) -> list[Case]:
        """Return the moves from the states of a mode."""
        found = paths(lambda run: self._roll(run, mode), domain)
        return [Case(mode, domain, own, moves, count) for own, (moves, count) in found]

    def _roll(self, run: Run, mode: Mode) -> tuple[list[Move], Expression | None]:
        """Return the moves on one path; and the sides of the die, if the face is a symbol."""
        die = self._rule.die_at(run.number(N), mode.state(map(run.number, mode.variables)))
        if type(die) is Die and die == Die(sides(die)):
            die = sides(die)
        count = form_of(die)
        if count is not None and not (count.is_Integer and count <= _LISTED_FACES):
            return list(self._moves_by_ranges(run, mode, count)), count
        faces = _faces(run, die)
        return _merged((weight, self._stepped(run, mode, face)) for face, weight in faces), None

    def _stepped(self, run: Run, mode: Mode, face: Any) -> Arrival:
        state = mode.state(map(run.number, mode.variables))
        return self._arrival(run, self._rule.step(run.number(N), state, face))

    def _moves_by_ranges(self, run: Run, mode: Mode, count: Expression) -> Iterator[Move]:
        if linear_terms(count) is None or not run.holds(count - 1):
            run.refuse(f"the die has {count} sides, which is not a positive linear form")
        on_die = FACE - 1, count - FACE
        given = *run.given, *run.conditions, *on_die
        for own, arrival in paths(lambda by: self._stepped(by, mode, by.number(FACE)), given):
            # An empty range needs a case of its own, since its arrival may have no value. But the
            # state itself has one, so a move that stays saves that case.
            fewest = int(arrival != Place(mode, mode.variables))
            faces = _range_of_faces(run, (*on_die, *own), fewest)
            if faces is not None:
                yield Move(sympy.S.One, arrival, faces)

    def _arrival(self, run: Run, target: Target) -> Arrival:
        target = without_gains(target)
        if type(target) is Swap:
            raise NotProved("the rule has a Swap")
        if type(target) is not SymbolicInteger and isinstance(target, Stop):
            wanted = self._rule.outcome
            return End(wanted is not None and bool(target.outcome == wanted(run.number(N))))
        hash(taken_apart(target)[0])  # which is refused if a label has a symbol in it
        for mode in self._modes:
            values = mode.values_in(target)
            if values is not None:
                return Place(mode, tuple(_linear_form(run, value) for value in values))
        raise NotProved("the rule may lead to a kind of state that no small game has")


def _linear_form(run: Run, number: object) -> Expression:
    form = form_of(number)
    if form is None or linear_terms(form) is None:
        run.refuse(f"a state has the number {form}, which is not linear")
    return form


def _faces(run: Run, die: Any) -> list[tuple[Any, Expression]]:
    """Return the faces of a die that can come up, with their weights."""
    if type(die) in (list, tuple) and SymbolicInteger in map(type, die):
        return [(face, sympy.S.One) for face in die]
    if type(die) is not dict or SymbolicInteger not in map(type, die.values()):
        return _listed_weights(Die(die))
    faces = []
    for face, number in die.items():
        weight = form_of(number)
        if weight is None:
            run.refuse("its die has both symbols and fractions as weights")
        sign = run.sign(weight)
        if sign < 0:
            run.refuse(f"the weight {weight} may be negative")
        if sign > 0:
            faces.append((face, weight))
    if not faces:
        run.refuse("the weights of its die may all be 0")
    return faces


def _listed_weights(die: Die[Any]) -> list[tuple[Any, Expression]]:
    if sides(die) > _MOST_FACES:
        raise NotProved(f"a die has more than {_MOST_FACES} faces")
    return [(face, to_sympy(weight)) for face, weight in weights(die).items()]


def _merged(arrivals: Iterator[tuple[Expression, Arrival]]) -> list[Move]:
    totals: dict[Arrival, Expression] = defaultdict(lambda: sympy.S.Zero)
    for weight, arrival in arrivals:
        totals[arrival] += weight
    return [Move(weight, arrival) for arrival, weight in totals.items()]


def _range_of_faces(
    run: Run, conditions: Conditions, fewest: int
) -> tuple[Expression, Expression] | None:
    """Return the first and the last face that meet the conditions; None if too few faces do.

    There must be `fewest` faces, 0 or 1, between each lower bound and each upper one. The run
    branches on that, and on which bounds are the tightest.
    """
    lows = []
    highs = []
    for condition in conditions:
        slope = condition.coeff(FACE)
        if slope == 1:
            lows.append(FACE - condition)
        elif slope == -1:
            highs.append(FACE + condition)
        elif slope != 0:
            run.refuse("it compares a multiple of the face")
        elif not run.holds(condition):
            return None
    if not all(run.holds(high - low + 1 - fewest) for low in lows for high in highs):
        return None
    first = lows[-1]
    for low in lows:
        if not run.holds(first - low):
            first = low
    last = highs[-1]
    for high in highs:
        if not run.holds(high - last):
            last = high
    return first, last
