"""Models that follow from others: under a policy, seen by the first mover, under a condition."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

from exactdice.arith.progress import progress
from exactdice.chains.chain import EXACT, Chain
from exactdice.chains.model import END, FIRST, PLAIN, ROLL, SECOND, Effect, Entry, Model
from exactdice.linalg import index_array


class Derived(NamedTuple):
    """A new model with its start, and the old number of each of its nodes or codes."""

    model: Model
    start: list[Entry]
    origins: list[int]


def _seen(effect: Effect, side: int) -> Effect:
    """Return the gain as the first mover counts it."""
    return Effect(-effect.gain if side else effect.gain) if effect.gain != 0 else PLAIN


def induced_chain(
    model: Model,
    start: Sequence[Entry],
    choose: Callable[[int, int], int],
    end: Callable[[int, int], Hashable],
) -> Derived:
    """Return the chain under a policy, with the gains of the first mover.

    Its nodes come from 2 * node + side, where side is 1 while the other player moves.
    choose(node, side) is the move at a choice. Ends for which end(node, side) is equal become one.
    Choices that go round without a roll become a node that is never left.
    """
    new = Model(index_array([0]), index_array(), index_array(), [*model.weights, 1], bytearray())
    origins: list[int] = []
    known: dict[int, tuple[int, Effect]] = {}
    ends: dict[Hashable, int] = {}
    rounds: dict[int, list[Effect]] = {}
    effect_ids = {PLAIN: 0}

    def follow(move: int, side: int) -> tuple[int, Effect]:
        effect = model.effect(move)
        return 2 * model.targets[move] + (side ^ effect.swaps), _seen(effect, side)

    def resolved(place: int) -> tuple[int, Effect]:
        way: dict[int, Effect] = {}
        while (
            place not in known and place not in way and model.kinds[place >> 1] in (FIRST, SECOND)
        ):
            later, way[place] = follow(choose(place >> 1, place & 1), place & 1)
            place = later
        if place not in known:
            node = len(origins)
            if model.kinds[place >> 1] == END:
                node = ends.setdefault(end(place >> 1, place & 1), node)
            if node == len(origins):
                origins.append(place)
            if place in way:
                rounds[place] = [way.pop(later) for later in list(way)[list(way).index(place) :]]
            known[place] = node, PLAIN
        node, effect = known[place]
        for earlier, own in reversed(way.items()):
            effect = effect if own is PLAIN else own.then(effect)
            known[earlier] = node, effect
        return node, effect

    entries = []
    for node, weight, effect in start:
        target, later = resolved(2 * node + effect.swaps)
        entries.append(Entry(target, weight, _seen(effect, 0).then(later)))
    for place in progress(origins, "following the policy"):
        for effect in rounds.get(place, ()):
            new.targets.append(known[place][0])
            new.weight_ids.append(len(model.weights))
            new.effect_ids.append(effect_ids.setdefault(effect, len(effect_ids)))
        for move in model.graph.moves(place >> 1) if place not in rounds else ():
            later_place, effect = follow(move, place & 1)
            target, later = known.get(later_place) or resolved(later_place)
            effect = later if effect is PLAIN else effect.then(later)
            new.targets.append(target)
            new.weight_ids.append(model.weight_ids[move])
            new.effect_ids.append(
                0 if effect is PLAIN else effect_ids.setdefault(effect, len(effect_ids))
            )
        new.kinds.append(END if model.kinds[place >> 1] == END else ROLL)
        new.row_starts.append(len(new.targets))
    new.effects = list(effect_ids)
    return Derived(new, entries, origins)


def unfolded(model: Model, start: Sequence[Entry]) -> Derived:
    """Return the model without swaps, in which node 2 * i + side is seen by the first mover."""
    new = Model(index_array([0]), index_array(), index_array(), model.weights, bytearray())
    new.effects = [_seen(effect, side) for effect in model.effects for side in (0, 1)]
    for node, kind in enumerate(model.kinds):
        for side in (0, 1):
            for move in model.graph.moves(node):
                new.targets.append(2 * model.targets[move] + (side ^ model.effect(move).swaps))
                new.weight_ids.append(model.weight_ids[move])
                new.effect_ids.append(
                    2 * (model.effect_ids[move] if model.effect_ids else 0) + side
                )
            new.kinds.append(FIRST + SECOND - kind if side and kind in (FIRST, SECOND) else kind)
            new.row_starts.append(len(new.targets))
    entries = [Entry(2 * node + e.swaps, weight, _seen(e, 0)) for node, weight, e in start]
    return Derived(new, entries, list(range(len(new.kinds))))


def h_transform(chain: Chain) -> Derived:
    """Return the chain in which the condition is sure, on the same nodes, and each code's origin.

    Each move's weight is multiplied by the chance of the condition after it. A node that rules
    the condition out keeps its moves, and is never reached.
    """
    model, ring, prospects = chain.model, chain.ring, chain.condition_chances(EXACT)
    onward = prospects.numerators if prospects else [1] * model.graph.size
    new = Model(
        index_array([0]),
        index_array(),
        index_array(),
        [],
        model.kinds,
        index_array(),
        model.effects,
    )
    weight_ids: dict[tuple[int, Hashable], int] = {}
    for node in range(model.graph.size):
        moves = [
            (move, weight * (onward[target] if onward[node] else 1))
            for move, (target, weight) in zip(model.graph.moves(node), model.row(node), strict=True)
            if onward[target] or not onward[node]
        ]
        common = ring.gcd(*(weight for _, weight in moves)) if moves else 1
        for move, weight in moves:
            new.targets.append(model.targets[move])
            new.weight_ids.append(
                weight_ids.setdefault(
                    (model.weight_ids[move], ring.weight(weight // common)), len(weight_ids)
                )
            )
            new.effect_ids.append(model.effect_ids[move] if model.effect_ids else 0)
        new.row_starts.append(len(new.targets))
    new.weights = [weight for _, weight in weight_ids]
    start = [
        Entry(node, ring.weight(ring.lift(weight) * onward[node]), effect)
        for node, weight, effect in chain.start
        if onward[node]
    ]
    return Derived(new, start, [code for code, _ in weight_ids])
