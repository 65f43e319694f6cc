"""All values of a game with choices, laid out for a checker that knows nothing of the solver."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from exactdice import limits
from exactdice.arith.convert import Exact
from exactdice.chains.best.improving import Duel, iterated
from exactdice.chains.best.play import Play
from exactdice.chains.model import END


class Certificate(NamedTuple):
    """The game as the first mover sees it. Node 0 is the start, and a payoff is a last gain.

    Gains are in units of 1/scale, and drifts and values in units of 1/(scale * unit).
    """

    rows: list[list[tuple[int, int, int]]]  # target, weight, gain
    owners: list[int]
    origins: list[tuple[int, int]]  # the model's node, and the side that moves there
    policy: dict[int, int]
    drifts: Sequence[Exact]
    values: Sequence[Exact]
    unit: Exact
    scale: int


def certificate(play: Play) -> Certificate:
    """Return the values of all nodes that the start leads to."""
    play.prepare(everywhere=True)
    model, owners, gains, signs, bases, amounts = play.arena
    limits.ROWS.check(model.graph.size // play.sides, "the proof of best play")
    pairs, duel, rows = [(-1, 1)], Duel(), list[Any]()
    places = {pairs[0]: 0}
    origins = [(0, 0)]
    shares = math.lcm(*((e.gain * play.scale).denominator for _, _, e in play.start))

    def move(target: int, side: int, weight: int, gain: int) -> tuple[int, int, int]:
        if (target, side) not in places:
            places[target, side] = len(pairs)
            pairs.append((target, side))
            origins.append(divmod(target, 2) if play.sides == 2 else (target, int(side < 0)))
        payoff = side * amounts[bases[target]] * shares if model.kinds[target] == END else 0
        return places[target, side], weight, gain + payoff

    for node, side in pairs:
        owner = hint = 0
        if node < 0:
            row = [
                move(i, -1 if e.swaps else 1, w, int(e.gain * play.scale * shares))
                for i, w, e in play.start
            ]
        else:
            row, owner = [], side * owners[model.kinds[node]]
            for k in model.graph.moves(node):
                mark = model.marks[k] if model.marks else 0
                gain = side * (gains[mark] + amounts[bases[node]]) * shares
                row.append(
                    move(model.targets[k], side * signs[mark], model.weights[model.codes[k]], gain)
                )
            hint = play.decide(*origins[len(rows)])[1] if owner else 0
        rows.append(row)
        duel.add(row, owner, 0 if owner else sum(w * gain for _, w, gain in row), hint)
    drifts, values = iterated(duel, [list(range(len(row))) for row in rows])
    policy = {node: place for node, place in enumerate(duel.policy) if duel.owners[node]}
    tops = [
        [top * other.bottom for top in own.tops]
        for own, other in ((drifts, values), (values, drifts))
    ]
    return Certificate(
        rows,
        duel.owners,
        origins,
        policy,
        tops[0],
        tops[1],
        drifts.bottom * values.bottom,
        play.scale * shares,
    )
