"""From a rule to a chain: find every state that the play can reach, breadth first."""

import numbers
import sys
from typing import NamedTuple

from exactdice.arith import limits
from exactdice.arith.convert import Exact
from exactdice.arith.progress import progress
from exactdice.arith.text import brief
from exactdice.die.die import Die, total_weight, weights
from exactdice.errors import DiceError, LimitError
from exactdice.games.chain import Chain
from exactdice.games.rule import Rule, State, Stop, check_hashable, note_move

_WEIGHED_EVERY = 64  # one state in so many has its size taken


class Map(NamedTuple):
    """A chain, and the node of each state and each Stop."""

    chain: Chain
    nodes: dict[State, int]


def explore(rule: Rule, most: int, advice: str) -> Map:
    """Return the map of a game that has at most `most` states."""
    start = weights(rule.start)
    states = list(start)
    nodes = {state: node for node, state in enumerate(states)}
    rows: list[dict[int, Exact]] = []
    totals: list[Exact] = []
    ends = {node: state.outcome for state, node in nodes.items() if isinstance(state, Stop)}
    step, last_die = rule.step, None
    room = max(most, limits.STATES)
    memory = room * limits.BYTES_PER_STATE
    longest = room * limits.LONGEST_STATE // limits.STATES + 4 * _bytes(states[0], memory)
    moves = size = 0

    def refuse(excess: str) -> LimitError:
        shown = [state for state in states[:3] + states[3:][-2:] if not isinstance(state, Stop)]
        return LimitError(
            f"the game has {excess}, such as {', '.join(map(brief, shown))}; {advice}"
        )

    for node, state in enumerate(progress(states, "finding states")):
        row: dict[int, Exact] = {}
        rows.append(row)
        if node in ends:
            totals.append(1)
            continue
        die: Die = rule.die_at(state)
        if die is not last_die:
            last_die, faces = die, list(weights(die).items())
        totals.append(total_weight(die))
        for face, weight in faces:
            try:
                after = step(state, face)
            except Exception as error:
                note_move(error, "step", state, face)
                raise
            try:
                target = nodes.get(after)
            except TypeError:
                check_hashable(after, f"step({brief(state)}, {brief(face)}) returned")
                raise
            if after is None or (target is None and after is Stop):
                raise DiceError(
                    f"step({brief(state)}, {brief(face)}) returned {after and 'the class Stop'}; "
                    "it must return the next state, or Stop(outcome) to end the game"
                )
            if target is None:
                target = nodes[after] = len(states)
                states.append(after)
                if isinstance(after, Stop):
                    ends[target] = after.outcome
                if target % _WEIGHED_EVERY == 0:
                    size += _WEIGHED_EVERY * (own := _bytes(after, longest))
                    if own > longest:
                        raise refuse(f"states that grow past the limit of {longest:,} bytes")
                    if size > memory:
                        raise refuse(f"states that fill more than the limit of {memory:,} bytes")
            row[target] = row[target] + weight if target in row else weight
        moves += len(faces)
        if len(states) - len(ends) > most:
            raise refuse(f"more states than the limit of {most:,}")
        if moves > room * limits.MOVES_PER_STATE or len(ends) > 2 * room:
            raise refuse(f"more moves than the limit of {limits.MOVES_PER_STATE} x {room:,} states")
    return Map(Chain(rows, totals, list(start.values()), ends), nodes)


def _bytes(state: State, most: int) -> int:
    """Estimate the size of a state, until it passes `most`.

    A long number counts a byte for each bit, since powers of 2 collide in a dict.
    """
    size, parts = 0, [state]
    while parts and size <= most:
        part = parts.pop()
        if isinstance(part, numbers.Rational):
            bits = int(part.numerator).bit_length() + int(part.denominator).bit_length()
            size += bits * (bits > 64)
        elif not isinstance(part, str) or len(part) > 16:  # short names are shared
            size += sys.getsizeof(part)
            parts += part if isinstance(part, tuple | frozenset) else ()
    return size
