"""A pure stationary equilibrium of one component of a general-sum game, by best replies.

It is a policy from which no player gains by deviating alone, from any node. With the others'
options fixed, a player faces a Markov decision process, in which the policy must be optimal.

1. If the play leaves the component whatever is chosen, the Bellman equations of that process have
   one solution. So it is enough that each option taken is a best one, by the policy's own values.
   All choices switch at once until that holds, or until a policy comes back.
2. Otherwise an option can keep a value and never earn it, and to stall can be better than every
   way out. The players take turns to reply, each by Veinott's policy iteration, until a whole
   round changes nothing.

A tie goes to the first option with which its player still earns the value. That rule can exclude
every equilibrium. So if the replies do not settle under it, they are tried once more without it.

There may be several equilibria, or none, and best replies may go round although there is one. So
they start anew when they go round, and give up after a fixed number of rounds. No threshold or
float has a say in which one is found.
"""

import random
from collections.abc import Sequence
from typing import NamedTuple

from exactdice import limits
from exactdice.arith.types import Integer
from exactdice.chains.builder import model_of_rows
from exactdice.decisions.attractor import SEED, attractor, can_stop
from exactdice.decisions.cyclic_game import CyclicGame, Move, Policy, Shares
from exactdice.decisions.laurent import laurent_terms
from exactdice.decisions.strategy_iteration import ComponentGame, GameMove, iterate_strategies
from exactdice.decisions.subgame import MAXIMISER
from exactdice.linalg import Vector, as_integer, as_integers


class Equilibrium(NamedTuple):
    """A verified policy, with its values."""

    policy: Policy
    values: list[Shares]
    best: dict[int, list[int]]  # the places of the best options at each choice
    telling_tie: int | None  # a choice whose tie changes what another player gets
    passed_tie: int | None = None  # a choice whose tie does not go to the first option


class _Worth(NamedTuple):
    """What a policy gives one player, from each node.

    The drift is the mean gain of a step, in the long run. Where it is 0, the value is the total.
    Elsewhere the total is infinite, and the value only ranks the policies of equal drift.
    """

    drifts: Vector
    values: Vector

    def equals(self, other: "_Worth") -> bool:
        """Tell whether both give the same from every node."""
        return _are_equal(self.drifts, other.drifts) and _are_equal(self.values, other.values)


class Unsettled(Exception):
    """Best replies found no equilibrium in the component of this choice of the model."""

    def __init__(self, node: int) -> None:
        super().__init__(node)
        self.node = node


def equilibrium(game: CyclicGame) -> Equilibrium:
    """Return an equilibrium, or raise Unsettled or EndlessTotal."""
    policy = _first_policy(game)
    if game.is_always_left:
        found = _by_switching(game, policy)
        if found is not None:
            return found
    passed_tie = None
    try:
        policy = _by_replies(game, policy, takes_first_ties=True)
    except Unsettled:
        policy = _by_replies(game, policy, takes_first_ties=False)
        passed_tie = _passed_tie(game, policy)
    values = game.values(policy)
    best = _best_options(game, values)
    return Equilibrium(policy, values, best, _telling_tie(game, policy, values, best), passed_tie)


def _first_policy(game: CyclicGame) -> Policy:
    """Return the first option of each choice; but where those never end the play, a way out."""
    policy = dict.fromkeys(game.choosers, 0)
    if game.is_always_left:
        return policy
    followed = list(game.targets)
    for choice in policy:
        followed[choice] = followed[choice][:1]
    for node, place in attractor(game.targets, can_stop(followed)).items():
        if place != SEED and node in policy:
            policy[node] = place
    return policy


def _best_places(worths: Sequence[Integer]) -> list[int]:
    most = max(worths)
    return [place for place, worth in enumerate(worths) if worth == most]


def _best_options(game: CyclicGame, values: Sequence[Shares]) -> dict[int, list[int]]:
    """Return the options of each choice at which its player's gain + v(target) is largest."""
    denominator = values[0].denominator
    best = {}
    for choice, player in game.choosers.items():
        worths = []
        for target, _, gains in game.rows[choice]:
            worths.append(gains[player] * denominator + values[target].numerators[player])
        best[choice] = _best_places(worths)
    return best


def _by_switching(game: CyclicGame, policy: Policy) -> Equilibrium | None:
    """Switch every choice to its first best option, until none changes. The game is always left."""
    seen = set()
    for _ in range(limits.REPLY_ROUNDS):
        seen.add(tuple(policy.values()))
        values = game.values(policy)
        best = _best_options(game, values)
        better = {choice: places[0] for choice, places in best.items()}
        if better == policy:
            return Equilibrium(policy, values, best, _telling_tie(game, policy, values, best))
        if tuple(better.values()) in seen:
            break
        policy = better
    return None


def _by_replies(game: CyclicGame, policy: Policy, *, takes_first_ties: bool) -> Policy:
    """Return a policy in which each player's options are a best reply to the others'."""
    players = sorted(set(game.choosers.values()))
    fresh_starts = random.Random(0)
    seen = set()
    for _ in range(limits.REPLY_ROUNDS):
        seen.add(tuple(policy.values()))
        is_settled = True
        for player in players:
            if takes_first_ties:
                reply = _reply_with_first_ties(game, policy, player)
            else:
                reply, _ = _best_reply(game, policy, player)
            if reply != policy:
                is_settled = False
            policy = reply
        if is_settled:
            return policy
        if tuple(policy.values()) in seen:
            policy = _drawn_policy(game, fresh_starts)
    raise Unsettled(game.original_nodes[min(game.choosers)])


def _passed_tie(game: CyclicGame, policy: Policy) -> int | None:
    """Return a choice of an equilibrium at which an earlier option earns its player as much."""
    for player in sorted(set(game.choosers.values())):
        reply = _reply_with_first_ties(game, policy, player)
        for choice, place in policy.items():
            if reply[choice] != place:
                return choice
    return None


def _drawn_policy(game: CyclicGame, source: random.Random) -> Policy:
    return {choice: source.getrandbits(32) % len(game.rows[choice]) for choice in game.choosers}


def _reply_with_first_ties(game: CyclicGame, policy: Policy, player: int) -> Policy:
    """Return the policy with a player's best reply, in which each tie goes to the first option."""
    reply, best = _best_reply(game, policy, player)
    if any(best.drifts.numerators):  # a total is infinite, so the values tell no ties
        return reply
    return _with_first_ties(game, reply, player, best.values)


def _best_reply(game: CyclicGame, policy: Policy, player: int) -> tuple[Policy, _Worth]:
    """Return the policy with a player's best reply, and its worth. A best one is kept."""
    process = _process_of(game, policy, player)
    every_move = [list(range(len(row))) for row in process.rows]
    best = _Worth(*iterate_strategies(process, every_move))  # which improves process.policy
    if _worth(game, policy, player).equals(best):
        return policy, best
    reply = dict(policy)
    for choice in process.owned_by(MAXIMISER):
        reply[choice] = process.policy[choice]
    return reply, best


def _process_of(game: CyclicGame, policy: Policy, player: int) -> ComponentGame:
    """Return the Markov decision process that a player faces, if the others keep to the policy."""
    process = ComponentGame()
    earnings = game.earnings(policy, player)
    for node in range(len(game.rows)):
        if game.choosers.get(node) == player:
            row = _with_own_gains(game.rows[node], player)
            process.add(row, MAXIMISER, hint=policy[node])  # the iteration starts from this option
        else:
            row = _with_own_gains(game.moves(policy, node), player)
            process.add(row, constant=earnings[node])
    return process


def _with_own_gains(moves: Sequence[Move], player: int) -> list[GameMove]:
    return [GameMove(move.target, move.weight, move.gains[player]) for move in moves]


def _worth(game: CyclicGame, policy: Policy, player: int) -> _Worth:
    """Return what a policy is worth to a player: the first two terms of the series in `laurent`."""
    terms = laurent_terms(game.chain(policy), game.earnings(policy, player))
    drifts = next(terms)
    values = next(terms)
    return _Worth(drifts, values)


def _are_equal(first: Vector, second: Vector) -> bool:
    pairs = zip(first.numerators, second.numerators, strict=True)
    return all(x * second.denominator == y * first.denominator for x, y in pairs)


def _with_first_ties(game: CyclicGame, reply: Policy, player: int, best: Vector) -> Policy:
    """Return a best reply with each choice of its player at the first option that earns as much.

    After a switch to an equally good option, the values still solve the equations. They stay the
    policy's own, unless the switch makes a stall. That is worth 0, so the values on it must be 0.
    """
    values = as_integers(best.numerators)
    denominator = as_integer(best.denominator)
    policy = dict(reply)

    def earns_as_much(choice: int, option: Move) -> bool:
        gain = option.gains[player]
        if gain * denominator + values[option.target] != values[choice]:
            return False
        stall = _stall(game, policy, choice, option.target)
        if not stall:
            return True
        if gain != 0 or any(values[node] for node in stall):
            return False
        return not any(game.earns(policy, node, player) for node in stall if node != choice)

    for choice, chooser in game.choosers.items():
        if chooser != player:
            continue
        for place in range(policy[choice]):
            if earns_as_much(choice, game.rows[choice][place]):
                policy[choice] = place
                break
    return policy


def _stall(game: CyclicGame, policy: Policy, choice: int, target: int) -> list[int]:
    """Return the nodes among which the play stays for ever, if one choice goes to this target.

    They are the recurrent class of the choice. If it is transient instead, there are none.
    """
    if game.is_always_left:
        return []

    def targets_of(node: int) -> list[int]:
        if node == choice:
            return [target]
        return [move.target for move in game.moves(policy, node)]

    reached = [choice]
    numbers = {choice: 0}  # the place of each node in `reached`
    rows = []
    for node in reached:
        if node == game.outside:
            return []
        targets = targets_of(node)
        for later in targets:
            if later not in numbers:
                numbers[later] = len(reached)
                reached.append(later)
        rows.append([numbers[later] for later in targets])
    leading_back = attractor(rows, [numbers[choice]])
    if len(leading_back) < len(reached):
        return []
    return reached


def _telling_tie(
    game: CyclicGame, policy: Policy, values: Sequence[Shares], best: dict[int, list[int]]
) -> int | None:
    """Return a choice at which another of the best options gives another player something else."""
    for choice, places in best.items():
        for place in places:
            target, _, gains = game.rows[choice][place]
            if not values[choice].equals(values[target].plus(gains)):
                return choice
    if game.is_always_left:
        return None
    return _tie_with_a_stall(game, policy, values, best)


def _tie_with_a_stall(
    game: CyclicGame, policy: Policy, values: Sequence[Shares], best: dict[int, list[int]]
) -> int | None:
    """Return a choice whose tied option, perhaps with those of others, makes a telling stall.

    A stall is worth 0 to all. So it is a true tie only for a chooser who gets 0 anyway, and it
    tells only if somebody gets something else from one of its nodes.
    """
    options = list(game.targets)
    for choice, player in game.choosers.items():
        places = [policy[choice]]
        if values[choice].numerators[player] == 0:
            places = best[choice]
        options[choice] = [game.targets[choice][place] for place in places]
    for stall in _end_components(game, options):
        if not any(any(values[node].numerators) for node in stall):
            continue
        for choice in sorted(stall & game.choosers.keys()):
            taken = game.targets[choice][policy[choice]]
            if any(target in stall and target != taken for target in options[choice]):
                return choice
    return None


def _end_components(game: CyclicGame, options: Sequence[Sequence[int]]) -> list[set[int]]:
    """Return the largest sets in which these options can keep the play, and come to every node.

    No move that leaves its strongly connected component can be part of one. So such an option is
    dropped, as is all of such a roll, until none is left.
    """
    while True:
        rows = [[(target, 1) for target in targets] for targets in options]
        labels = model_of_rows(rows).graph.condensation.labels
        leaving = can_stop(options, needs_all=game.choosers)  # which saves rounds
        staying: list[Sequence[int]] = []
        for node, targets in enumerate(options):
            inner = [target for target in targets if labels[target] == labels[node]]
            is_leaving_roll = node not in game.choosers and len(inner) < len(targets)
            if is_leaving_roll or node in leaving:
                inner = []
            staying.append(inner)
        if staying == options:
            break
        options = staying
    components: dict[int, set[int]] = {}
    for node, targets in enumerate(options):
        if targets:
            components.setdefault(labels[node], set()).add(node)
    return list(components.values())
