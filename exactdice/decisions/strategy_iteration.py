"""Strategy iteration in exact arithmetic, for any small stochastic game with cycles.

Evaluate the policy, switch to options that are better by its values, and repeat. With one player,
this is Howard's policy iteration. With two, the minimiser replies fully before the maximiser moves
(Hoffman and Karp, "On nonterminating stochastic games", 1966).

Options are compared by the first terms of the value's Laurent series, in their order: the drift,
the bias, and where those tie, later ones (Veinott, "Discrete dynamic programming with sensitive
discount optimality criteria", 1969). So a move that keeps the value but never ends the game does
not pass for one that earns it. A positive drift is an infinite value.
"""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import gmpy2

from exactdice.arith.progress import progress
from exactdice.arith.types import Integer
from exactdice.chains.builder import model_of_rows
from exactdice.decisions.attractor import SEED, attractor, can_stop
from exactdice.decisions.laurent import laurent_terms
from exactdice.decisions.subgame import MAXIMISER, MINIMISER, NOBODY
from exactdice.errors import UndecidedError
from exactdice.linalg import Vector, as_integer, as_integers

# For each node, the places of the moves that may be made. With none, the play stops there.
Allowed: TypeAlias = list[list[int]]

# The places of the terms in the Laurent series.
_DRIFT = 0
_BIAS = 1


class GameMove(NamedTuple):
    """A move of a `ComponentGame`. Only a choice looks at the gain."""

    target: int
    weight: int
    gain: Integer


@dataclass
class ComponentGame:
    """A game without swaps, and a policy for both players, which is improved in place.

    A node without moves is worth 0. A roll adds its constant over its total weight.
    """

    rows: list[list[GameMove]] = field(default_factory=list)
    owners: list[int] = field(default_factory=list)
    constants: list[Integer] = field(default_factory=list)
    policy: list[int] = field(default_factory=list)  # a place in each row

    def add(
        self, row: list[GameMove], owner: int = NOBODY, constant: Integer = 0, hint: int = 0
    ) -> None:
        """Add a node. The policy starts with the move at the place `hint`."""
        self.rows.append(row)
        self.owners.append(owner)
        self.constants.append(constant)
        self.policy.append(hint)

    def targets(self, node: int, places: Iterable[int]) -> list[int]:
        """Return where some moves of a node lead."""
        row = self.rows[node]
        return [row[place].target for place in places]

    def owned_by(self, *owners: int) -> list[int]:
        """Return the nodes of these owners."""
        return [node for node, owner in enumerate(self.owners) if owner in owners]


class GameValues(NamedTuple):
    """The values of a `ComponentGame`."""

    infinite_signs: list[int]  # 0 where the value is finite
    finite: Vector
    is_mixed: bool  # a chance of both infinities may have arisen


def solve_game(game: ComponentGame, mixed_sign: int) -> GameValues:
    """Find the best policy, and return its values.

    A chance of both endless gains and endless losses counts as infinite, with `mixed_sign`. The
    drift alone would take their mean.
    """
    allowed = [list(range(len(row))) for row in game.rows]
    _leave_stalls(game)
    decided: set[int] = set()
    while True:  # each round decides another node, which has no drift from then on
        drifts, biases = iterate_strategies(game, allowed)
        signs = [gmpy2.sign(drift) for drift in as_integers(drifts.numerators)]
        if not (1 in signs and -1 in signs):
            break
        seeds = [node for node, sign in enumerate(signs) if sign == mixed_sign]
        decided |= _remove_attractor(game, allowed, seeds, mixed_sign)
    for node in decided:
        signs[node] = mixed_sign
    return GameValues(signs, biases, is_mixed=bool(decided))


def _remove_attractor(
    game: ComponentGame, allowed: Allowed, seeds: list[int], player: int
) -> set[int]:
    """Stop the play wherever the player can force a chance of the seeds, and return those nodes.

    There the policy heads for the seeds. Elsewhere it keeps away from those nodes.
    """
    options = [game.targets(node, places) for node, places in enumerate(allowed)]
    forced = attractor(options, seeds, needs_all=game.owned_by(-player))
    for node, targets in enumerate(options):
        if node in forced:
            if forced[node] != SEED:
                game.policy[node] = allowed[node][forced[node]]
            allowed[node] = []
        elif game.owners[node] != NOBODY and targets:
            pairs = zip(allowed[node], targets, strict=True)
            allowed[node] = [place for place, target in pairs if target not in forced]
            if game.policy[node] not in allowed[node]:
                game.policy[node] = allowed[node][0]
    return set(forced)


def _leave_stalls(game: ComponentGame) -> None:
    """Start from a policy that stops wherever it can, which is quicker to evaluate."""
    options = [game.targets(node, range(len(row))) for node, row in enumerate(game.rows)]
    followed = list(options)
    for node in game.owned_by(MAXIMISER, MINIMISER):
        followed[node] = [options[node][game.policy[node]]]
    stopping = can_stop(followed)
    if len(stopping) < len(followed):
        for node, place in attractor(options, stopping).items():
            if place != SEED:
                game.policy[node] = place


def iterate_strategies(game: ComponentGame, allowed: Allowed) -> tuple[Vector, Vector]:
    """Improve the policy among the allowed moves. Return the drift and the bias of the best."""
    choices = {node: allowed[node] for node in game.owned_by(MAXIMISER, MINIMISER) if allowed[node]}
    term_count = 2
    seen: set[tuple[int, ...]] = set()
    # Each round has a new policy or one more term, and there are only so many of both.
    for _ in progress(itertools.count(), "improving the policy"):
        policy = tuple(game.policy)
        if policy in seen:  # the last term is not enough to tell the policies apart
            term_count += 1
            # With n nodes, policies that agree in the drift and n + 1 more terms agree in all.
            if term_count > len(game.rows) + 2:
                raise UndecidedError("the policy goes round, and does not get better")
            seen.clear()
        seen.add(policy)
        series = _evaluate(game, allowed)
        terms = list(itertools.islice(series, term_count))
        best = _best_options(game, choices, terms)
        if term_count == 2 and not _improvable(game, best) and _may_stall(game, allowed, best):
            term_count = 3
            terms.append(next(series))
            seen = {policy}
            best = _best_options(game, best, terms)
        improvable = _improvable(game, best)
        if not improvable:
            return terms[_DRIFT], terms[_BIAS]
        replies = [node for node in improvable if game.owners[node] == MINIMISER]
        if replies:
            improvable = replies
        for node in improvable:
            game.policy[node] = best[node][0]
    raise AssertionError("the loop never ends")


def _evaluate(game: ComponentGame, allowed: Allowed) -> Iterator[Vector]:
    """Return the terms of the Laurent series of the present policy."""
    rows: list[list[tuple[int, int]]] = []
    earnings: list[Integer] = []
    for node, row in enumerate(game.rows):
        if not allowed[node]:
            rows.append([])
            earnings.append(0)
        elif game.owners[node] == NOBODY:
            rows.append([(move.target, move.weight) for move in row])
            earnings.append(game.constants[node])
        else:
            move = row[game.policy[node]]
            rows.append([(move.target, move.weight)])
            earnings.append(move.gain)
    return laurent_terms(model_of_rows(rows), earnings)


def _improvable(game: ComponentGame, best: Mapping[int, list[int]]) -> list[int]:
    return [node for node, places in best.items() if game.policy[node] not in places]


def _best_options(
    game: ComponentGame, choices: Mapping[int, list[int]], terms: list[Vector]
) -> dict[int, list[int]]:
    """Return the best of some options at each choice, by each term in its turn."""
    best = dict(choices)
    for rank, term in enumerate(terms):
        values = as_integers(term.numerators)
        gain_factor: Integer = 0
        if rank == _BIAS:
            gain_factor = as_integer(term.denominator)
        for node, places in best.items():
            if len(places) == 1:
                continue
            moves = [game.rows[node][place] for place in places]
            worths = [values[move.target] + move.gain * gain_factor for move in moves]
            if game.owners[node] == MAXIMISER:
                optimum = max(worths)
            else:
                optimum = min(worths)
            pairs = zip(places, worths, strict=True)
            best[node] = [place for place, worth in pairs if worth == optimum]
    return best


def _may_stall(game: ComponentGame, allowed: Allowed, best: Mapping[int, list[int]]) -> bool:
    """Tell whether there is a tie, and equally good moves can keep the play going for ever."""
    if all(len(places) == 1 for places in best.values()):
        return False
    options = [game.targets(node, best.get(node, places)) for node, places in enumerate(allowed)]
    return len(can_stop(options, needs_all=best)) < len(options)
