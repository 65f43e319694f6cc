"""A pure stationary equilibrium of one component of a general-sum game, by best replies.

It is a policy from which no player gains by deviating alone, from any node. With the others'
options fixed, a player faces a Markov decision process, in which the policy must be optimal.

1. If the play leaves the component whatever is chosen, the Bellman equations of that process have
   one solution. So it is enough that each option taken is a best one, by the policy's own values.
   All choices switch at once until that holds, or until a policy comes back.
2. Otherwise an option can keep a value and never earn it, and to stall can be better than every
   way out. The players take turns to reply, each by Veinott's policy iteration, until a whole
   round changes nothing.

A tie goes to the first option with which its player still earns the value.

There may be several equilibria, or none, and best replies may go round although there is one. So
they start anew when they go round, and give up after a fixed number of rounds. No threshold or
float has a say in which one is found.
"""

import itertools
import random
from collections.abc import Sequence
from typing import NamedTuple

from exactdice import limits
from exactdice.arith.types import Integer
from exactdice.decisions.attractor import SEED, attractor, can_stop
from exactdice.decisions.cyclic_game import CyclicGame, Policy, Shares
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
    policy = _by_replies(game, policy)
    values = game.values(policy)
    best = _best_options(game, values)
    return Equilibrium(policy, values, best, _telling_tie(game, policy, values, best))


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


def _by_replies(game: CyclicGame, policy: Policy) -> Policy:
    """Return a policy in which each player's options are a best reply to the others'."""
    players = sorted(set(game.choosers.values()))
    fresh_starts = random.Random(0)
    seen = set()
    for _ in range(limits.REPLY_ROUNDS):
        seen.add(tuple(policy.values()))
        is_settled = True
        for player in players:
            reply = _best_reply(game, policy, player)
            if reply != policy:
                is_settled = False
            policy = reply
        if is_settled:
            return policy
        if tuple(policy.values()) in seen:
            policy = _drawn_policy(game, fresh_starts)
    raise Unsettled(game.original_nodes[min(game.choosers)])


def _drawn_policy(game: CyclicGame, source: random.Random) -> Policy:
    return {choice: source.getrandbits(32) % len(game.rows[choice]) for choice in game.choosers}


def _best_reply(game: CyclicGame, policy: Policy, player: int) -> Policy:
    """Return the policy with a player's best reply. It is unchanged only if it has that already."""
    process = ComponentGame()
    allowed = []
    earnings = game.earnings(policy, player)
    for node, moves in enumerate(game.rows):
        is_own = game.choosers.get(node) == player
        if not is_own:
            moves = game.moves(policy, node)
        row = [GameMove(move.target, move.weight, move.gains[player]) for move in moves]
        if is_own:
            process.add(row, MAXIMISER, hint=policy[node])
        else:
            process.add(row, constant=earnings[node])
        allowed.append(list(range(len(row))))
    best_drifts, best_values = iterate_strategies(process, allowed)
    drifts, values = itertools.islice(laurent_terms(game.chain(policy), earnings), 2)
    reply = dict(policy)
    if not (_are_equal(drifts, best_drifts) and _are_equal(values, best_values)):
        for choice in process.owned_by(MAXIMISER):
            reply[choice] = process.policy[choice]
    if not any(best_drifts.numerators):  # else a total is infinite, and values tell no ties
        _take_first_ties(game, reply, player, best_values)
    return reply


def _are_equal(first: Vector, second: Vector) -> bool:
    pairs = zip(first.numerators, second.numerators, strict=True)
    return all(x * second.denominator == y * first.denominator for x, y in pairs)


def _take_first_ties(game: CyclicGame, policy: dict[int, int], player: int, best: Vector) -> None:
    """Move each choice of a player, who replies best, to the first option that earns as much.

    After a switch to an equally good option, the values still solve the equations. They stay the
    policy's own, unless the choice now lies in a recurrent class, where they would have to be 0.
    """
    values = as_integers(best.numerators)
    denominator = as_integer(best.denominator)
    for choice, chooser in game.choosers.items():
        if chooser != player:
            continue
        earlier = game.rows[choice][: policy[choice]]
        for place, (target, _, gains) in enumerate(earlier):
            if gains[player] * denominator + values[target] != values[choice]:
                continue
            stall = _stall(game, policy, choice, place)
            old_place = policy[choice]
            policy[choice] = place
            if not any(values[node] or game.earns(policy, node, player) for node in stall):
                break
            policy[choice] = old_place


def _stall(game: CyclicGame, policy: Policy, choice: int, place: int) -> list[int]:
    """Return the recurrent class in which a choice lies, if it takes this option; or nothing."""
    if game.is_always_left:
        return []
    nodes = [choice]
    numbers = {choice: 0}
    options: list[list[int]] = []
    for node in nodes:
        targets = [move.target for move in game.moves(policy, node)]
        if node == choice:
            targets = [game.targets[choice][place]]
        if game.outside in targets:
            return []
        for target in targets:
            if target not in numbers:
                numbers[target] = len(nodes)
                nodes.append(target)
        options.append([numbers[target] for target in targets])
    if len(attractor(options, [0])) < len(nodes):  # some node never leads back
        return []
    return nodes


def _telling_tie(
    game: CyclicGame, policy: Policy, values: Sequence[Shares], best: dict[int, list[int]]
) -> int | None:
    """Return a choice at which another of the best options gives another player something else."""
    for choice, places in best.items():
        value = values[choice]
        # A stall is worth 0 to all, so it is a true tie only for a player who gets 0 anyway.
        is_stall_telling = value.numerators[game.choosers[choice]] == 0 and any(value.numerators)
        for place in places:
            if place == policy[choice]:
                continue
            target, _, gains = game.rows[choice][place]
            if not value.equals(values[target].plus(gains)):
                return choice
            if is_stall_telling and _stall(game, policy, choice, place):
                return choice
    return None
