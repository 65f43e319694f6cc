"""Compare the rule as it was read with the real functions, on plain integers.

`is` and `type` take another branch on a symbol than on a number, and no scan of Python code finds
every such test. So each case is tried on each of its boundaries, next to it and far from it, and
where a variable equals a number that the code names. The neighbouring case has the other side.
"""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from fractions import Fraction

from exactdice.arith.text import brief
from exactdice.arith.types import Expression, Rational
from exactdice.die import Die
from exactdice.formulas.families.inequalities import Conditions, Solution, solution
from exactdice.formulas.families.modes import N
from exactdice.formulas.families.reading import FACE, Arrival, Case, End
from exactdice.formulas.families.rule import FamilyRule, without_gains
from exactdice.formulas.families.symbolic import NotProved
from exactdice.games import Stop
from exactdice.games.rule import Target, start_die
from exactdice.proofs.algebra.budget import check_time

_FAR = (1_000, 10**9)


def compare(rule: FamilyRule, case: Case, constants: Sequence[int]) -> int:
    """Return the number of points at which a case was compared, or raise NotProved."""
    points = list(_points(case.conditions, constants))
    for move in case.moves:
        if move.faces is not None:
            points += _points((*case.conditions, *move.conditions()), constants)
    distinct = {frozenset(point.items()): point for point in points}
    for point in distinct.values():
        try:
            agrees = _agrees(rule, case, point)
        except Exception as error:
            trouble = f"raised {type(error).__name__}"
            raise NotProved(f"the rule {trouble} at {_place(case, point)}", point[N]) from error
        if not agrees:
            trouble = "acts otherwise on numbers than on symbols"
            raise NotProved(f"the rule {trouble} at {_place(case, point)}", point[N])
    return len(distinct)


def _points(conditions: Conditions, constants: Sequence[int]) -> Iterator[Solution]:
    extras: list[Conditions] = [()]
    for condition in conditions:
        extras += [(-condition,), (condition - 1, 1 - condition)]
        extras += [(condition - distance,) for distance in _FAR]
    for symbol in {symbol for condition in conditions for symbol in condition.free_symbols}:
        extras += [(symbol - constant, constant - symbol) for constant in constants]
    for extra in extras:
        check_time()
        point = solution((*conditions, *extra))
        if point is not None:
            yield point


def _place(case: Case, point: Solution) -> str:
    if case.mode is None:
        return f"the start for n = {brief(point[N])}"
    state = case.mode.state(point[variable] for variable in case.mode.variables)
    return f"the state {brief(state)} for n = {brief(point[N])}"


def _agrees(rule: FamilyRule, case: Case, point: Solution) -> bool:
    n = point[N]
    start = rule.start(n)  # it comes first, as in a real game
    if case.mode is None:
        return _chances(rule, n, start_die(start).items()) == _chances_as_read(case, point)
    state = case.mode.state(point[variable] for variable in case.mode.variables)
    die = rule.die_at(n, state)
    if case.sides is None:
        targets = [(rule.step(n, state, face), chance) for face, chance in Die(die).items()]
        return _chances(rule, n, targets) == _chances_as_read(case, point)
    covered = sum(_at(move.total_weight(), point) for move in case.moves)
    if covered != _at(case.sides, point) or Die(die) != Die(covered):
        return False
    for move in case.moves:
        if FACE in point and all(_at(bound, point) >= 0 for bound in move.conditions()):
            target = rule.step(n, state, point[FACE])
            return _real_arrival(rule, n, target) == _arrival_as_read(move.arrival, point)
    return True


def _chances(
    rule: FamilyRule, n: int, targets: Iterable[tuple[Target, Rational]]
) -> dict[Hashable, Rational]:
    chances: dict[Hashable, Rational] = {}
    for target, chance in targets:
        arrival = _real_arrival(rule, n, target)
        chances[arrival] = chances.get(arrival, 0) + chance
    return chances


def _chances_as_read(case: Case, point: Solution) -> dict[Hashable, Fraction]:
    chances: dict[Hashable, Fraction] = {}
    total = _at(case.total_weight(), point)
    for move in case.moves:
        arrival = _arrival_as_read(move.arrival, point)
        chances[arrival] = chances.get(arrival, 0) + Fraction(_at(move.weight, point), total)
    return chances


def _real_arrival(rule: FamilyRule, n: int, target: Target) -> Hashable:
    """Return a state, or a Stop that has only whether its outcome is the wanted one."""
    target = without_gains(target)
    if isinstance(target, Stop):
        return Stop(rule.outcome is not None and bool(target.outcome == rule.outcome(n)))
    state: Hashable = target
    return state


def _arrival_as_read(arrival: Arrival, point: Solution) -> Hashable:
    if isinstance(arrival, End):
        return Stop(arrival.is_wanted)
    state: Hashable = arrival.mode.state(_at(form, point) for form in arrival.forms)
    return state


def _at(form: Expression, point: Solution) -> int:
    return int(form.xreplace(point))
