"""From a user's dice of offspring to a Galton–Watson process. `infinite` has the mathematics."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.inputs import whole
from exactdice.arith.text import brief
from exactdice.die import Die, DieLike, Face, is_symbolic, weights
from exactdice.errors import DiceError
from exactdice.games import State, check_hashable
from exactdice.infinite import Branching, BranchingLaw, Brood, Family
from exactdice.until.shared import title
from exactdice.waiting import as_ratio


def extinct(offspring: DieLike | Callable[[State], DieLike], start: State = 1) -> Branching:
    """Count the generations until nobody is left. The outcome is None.

    Args:
        offspring: A die over numbers of children. For several kinds of members, it is a function
            from the kind to a die over tuples of kinds.
        start: The number of founders, or for several kinds a tuple of theirs; or a Die over those.

    Raises:
        DiceError: If a face is no such number or tuple, or the weights have symbols.
        LimitError: If there are too many kinds.

    Examples:
        >>> extinct([0, 1, 2, 3]).outcomes[None].to_sympy()
        -1 + sqrt(2)
    """
    if callable(offspring):
        return _with_kinds(offspring, start)
    die = Die(offspring)
    if isinstance(start, Die):
        founders = start
    else:
        start = whole(start, "the start")
        founders = Die([start])
    law = BranchingLaw([_brood_of_counts(die)], _brood_of_counts(founders))
    return Branching(law, title("extinct", die, start=start))


def _brood_of_counts(die: Die) -> Brood:
    """Return the brood of a die over numbers of children, who are all of the kind 0."""
    brood = []
    for face, chance in _chances(die):
        count = whole(face, "a number of children")
        family: Family = ()
        if count > 0:
            family = ((0, count),)
        brood.append((chance, family))
    return brood


def _with_kinds(offspring: Callable[[State], DieLike], start: State) -> Branching:
    founders: Die
    if isinstance(start, Die):
        founders = start.map(_as_tuple)
    else:
        founders = Die([_as_tuple(start)])
    dice = _dice_by_kind(offspring, (kind for members in founders for kind in members))
    numbers = {kind: number for number, kind in enumerate(dice)}
    broods = [_brood_of_tuples(die, numbers) for die in dice.values()]
    law = BranchingLaw(broods, _brood_of_tuples(founders, numbers))
    name = f"until.extinct({getattr(offspring, '__name__', 'offspring')}, start={brief(start)})"
    return Branching(law, name)


def _as_tuple(members: State) -> tuple[Hashable, ...]:
    if isinstance(members, tuple | list | set | frozenset):
        return tuple(members)
    return (members,)


def _dice_by_kind(
    offspring: Callable[[State], DieLike], first_kinds: Iterable[Hashable]
) -> dict[Hashable, Die]:
    """Return the die over tuples of children, for each kind that these kinds lead to."""
    dice: dict[Hashable, Die] = {}
    queue = list(first_kinds)
    for kind in queue:
        check_hashable(kind, "a kind is")
        if kind in dice:
            continue
        limits.KINDS.check(len(dice) + 1, "the population")
        try:
            dice[kind] = Die(offspring(kind))
        except Exception as error:
            error.add_note(f"while choosing the offspring of the kind {brief(kind)}")
            raise
        for children in weights(dice[kind]):
            if not isinstance(children, tuple):
                raise DiceError(
                    f"the offspring of {brief(kind)} must be tuples of kinds, such as () and "
                    f"('a', 'b'); one is {brief(children)}"
                )
            queue += [child for child in dict.fromkeys(children) if child not in dice]
    return dice


def _brood_of_tuples(die: Die, numbers: Mapping[Hashable, int]) -> Brood:
    brood = []
    for children, chance in _chances(die):
        counts = Counter(numbers[kind] for kind in children)
        brood.append((chance, tuple(counts.items())))
    return brood


def _chances(die: Die) -> Iterator[tuple[Face, mpq]]:
    if is_symbolic(die):
        raise DiceError("extinction needs numbers as weights, since the mean offspring decides")
    return ((face, mpq(as_ratio(die[face]))) for face in weights(die))
