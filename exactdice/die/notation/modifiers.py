"""The total of some dice under their modifiers.

A modifier of single dice leaves them independent and alike, so it changes just the one die. Keeping
some ends that. If nothing follows, order statistics give the sum. Else the sorted hands are listed.
"""

from collections.abc import Callable, Sequence

from exactdice.arith.inputs import whole
from exactdice.die import explosions, hands, mixtures, pools, sums
from exactdice.die.hands import Hand
from exactdice.die.notation.syntax import (
    Clamp,
    Explosion,
    Modifier,
    Reroll,
    Selection,
    Successes,
)
from exactdice.die.unbounded import Total, compared
from exactdice.die.weight_table import Face, Weights, count_of, in_order, listed, mapped
from exactdice.errors import DiceError


def total_of_dice(counts: Weights, die: Weights, modifiers: Sequence[Modifier]) -> Total:
    """Return the total of a number of dice, which may be random."""
    if any(isinstance(modifier, Successes) for modifier in modifiers[:-1]):
        raise DiceError("cs counts the dice as they are in the end, so it must come last")
    plain = die
    rest = list(modifiers)
    while rest and isinstance(rest[0], Reroll | Clamp | Successes):
        die = _changed(die, rest[0])
        del rest[0]
    if count_of(counts) > 1:
        if rest:
            raise DiceError("dice that are kept or that explode cannot have a random count")
        return sums.compound(die, counts)
    count = whole(next(iter(counts)), "the number of dice", 1)
    if not rest:
        return sums.summed([(die, count)])
    if not any(isinstance(modifier, Explosion) for modifier in rest):
        return _total_of_kept(die, count, rest)
    if len(rest) < len(modifiers) and max(die) != max(pools.ordered(plain)):
        raise DiceError("the highest face is to explode, but a modifier before that removes it")
    return _total_of_exploding(die, count, rest)


def _changed(die: Weights, modifier: Reroll | Clamp | Successes) -> Weights:
    """Return one die under a modifier."""
    die = pools.ordered(die)
    if not isinstance(modifier, Reroll):
        return in_order(mapped(die, modifier.apply))
    faces = set(filter(modifier.test.passes, die))
    if modifier.is_once:
        return mixtures.rerolled(die, faces, 1)
    return mixtures.rerolled(die, faces, None)


def _kept_of(selection: Selection, count: int) -> int:
    if selection.number > count:
        raise DiceError(f"it keeps or drops {selection.number} of only {count} dice")
    return selection.kept_of(count)


def _total_of_kept(die: Weights, count: int, modifiers: list[Modifier]) -> Weights:
    """Return the total under modifiers of which the first keeps some dice."""
    match modifiers:
        case [Selection() as selection]:
            kept = _kept_of(selection, count)
            return pools.kept(die, kept, count, is_highest=selection.keeps_highest)
    table = hands.pool(pools.ordered(die), count)
    for modifier in modifiers:
        if isinstance(modifier, Selection):
            count = _kept_of(modifier, count)
            table = mapped(table, modifier.apply)
        elif isinstance(modifier, Reroll):
            table = _rerolled_hands(table, die, modifier)
            die = _changed(die, modifier)
        elif isinstance(modifier, Clamp | Successes):
            table = mapped(table, _on_each_die(modifier.apply))
            die = _changed(die, modifier)
    return in_order(mapped(table, sum))


def _on_each_die(change: Callable[[Face], Face]) -> Callable[[Hand], Hand]:
    return lambda hand: tuple(sorted(map(change, hand)))


def _rerolled_hands(table: Weights, die: Weights, reroll: Reroll) -> Weights:
    """Return the hands after the dice that pass the test are replaced."""
    new_die = listed(die)
    if not reroll.is_once:
        new_die = _changed(die, reroll)

    def after(hand: Hand) -> Weights:
        held = [face for face in hand if not reroll.test.passes(face)]
        new_dice = hands.pool(new_die, len(hand) - len(held))
        return mapped(new_dice, lambda new: tuple(sorted([*held, *new])))

    return mixtures.mixed((after(hand), weight) for hand, weight in table.items())


def _total_of_exploding(die: Weights, count: int, modifiers: list[Modifier]) -> Total:
    exploding = explosions.exploding_die(die)
    match modifiers:
        case [Explosion()]:
            return explosions.law_of_sum(exploding, count)
        case [Explosion(is_compound=False), Successes() as successes]:
            return _successes_of_all(exploding, count, successes)
        case [Explosion(is_compound=True), Successes(test)]:
            one = explosions.law_of_sum(exploding, 1)
            return sums.summed([(compared(one, test.relation, {test.bound: 1}), count)])
        case [Explosion(is_compound=True), Selection(keeps_highest=True) as selection]:
            kept = _kept_of(selection, count)
            if kept == 0:
                return {0: 1}
            return explosions.law_of_highest(exploding, kept, count)
    raise DiceError(
        "exploding dice can only be added up, counted by cs, or, with !!, cut down to the highest "
        "as in 5d10!!kh3; rerolls and clamps go before the !, and there is no support for more"
    )


def _successes_of_all(die: explosions.ExplodingDie, count: int, successes: Successes) -> Total:
    """Return the successes among the dice and all those that their explosions add."""
    last_die = in_order(mapped(die.others, successes.apply))
    if not successes.test.passes(die.highest):
        return sums.summed([(last_die, count)])
    return explosions.law_of_sum(die._replace(others=last_die, highest=1), count)
