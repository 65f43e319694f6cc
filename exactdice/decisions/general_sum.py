"""Backward induction, for a game in which each player has a payoff of their own.

The value v(s) has an entry for each player:

    v(s) = per_roll + the mean over the moves of (gain + v(target))       at a roll
    v(s) = gain + v(target), for the first move whose entry k is largest  at a choice of player k

The strongly connected components go in reverse topological order. A node on no cycle gets its value
from its equation, and any other component from `equilibrium`. No play comes back to a component
that it has left. So if nobody gains by deviating within one component, nobody gains at all.

Each value is in whole numbers, over a denominator of its own. All amounts are multiplied by
one scale, so that they are whole.
"""

from collections.abc import Mapping, Sequence
from operator import mul
from typing import NamedTuple, TypeAlias

import gmpy2
from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.progress import progress
from exactdice.arith.types import Integer
from exactdice.chains.model import END, FIRST, ROLL, Effect, Entry, Model, VectorGain
from exactdice.decisions.cyclic_game import CyclicGame, Move, Shares
from exactdice.decisions.equilibrium import equilibrium

Amounts: TypeAlias = Sequence[mpq]  # one for each player


class Payoffs(NamedTuple):
    """What the players get, beside the gains of the moves."""

    at_ends: Mapping[int, Amounts]
    per_roll: Amounts
    rerolls: range  # the rolls that belong to an earlier one, and so do not count


class GeneralSumSolution:
    """The policy and the values. To make one is to solve the game.

    Of a component with cycles, only the values at which a play can enter are kept. The others are
    worked out again when they are asked for.

    Attributes:
        policy: The place of the option that is taken at each choice.
        ties: The places of the best options, at the choices that have several.
        telling_tie: A choice whose tie changes what another player gets, if there is one.
        passed_tie: A choice whose tie does not go to the first option, if there is one.
    """

    def __init__(self, model: Model, start: Sequence[Entry], payoffs: Payoffs) -> None:
        self._model = model
        self._start = start
        self._rerolls = payoffs.rerolls
        self._players = len(payoffs.per_roll)
        gains = [self._amounts(effect) for effect in model.effects]
        denominators: set[Integer] = set()
        for amounts in [*gains, *payoffs.at_ends.values(), payoffs.per_roll]:
            denominators.update(amount.denominator for amount in amounts)
        self._scale = gmpy2.lcm(*denominators)
        self._gains = list(map(self._scaled, gains))
        self._per_roll = self._scaled(payoffs.per_roll)

        self.policy: dict[int, int] = {}
        self.ties: dict[int, list[int]] = {}
        self.telling_tie: int | None = None
        self.passed_tie: int | None = None
        self._values: dict[int, Shares] = {}
        for end, amounts in payoffs.at_ends.items():
            self._values[end] = Shares(self._scaled(amounts), 1)
        self._kept_bits = 0
        self._inner_values: dict[int, Shares] = {}  # of the component that was last asked about
        self._labels = model.graph.condensation.labels
        self._components: list[list[int]] = [[] for _ in range(model.graph.condensation.count)]
        for node, label in enumerate(self._labels):
            self._components[label].append(node)
        self._solve()

    def _amounts(self, effect: Effect) -> Amounts:
        if isinstance(effect.gain, VectorGain):
            return effect.gain.amounts
        return [mpq(0)] * self._players

    def _scaled(self, amounts: Amounts) -> list[Integer]:
        return [(amount * self._scale).numerator for amount in amounts]

    def _solve(self) -> None:
        model = self._model
        is_entered = self._entrances()
        for nodes in progress(self._components, "finding best replies", len(self._components)):
            node = nodes[0]
            if len(nodes) > 1 or node in model.graph.row(node):
                self._solve_cycles(nodes, is_entered)
            elif model.kinds[node] == ROLL:
                self._keep(node, self._mean(node))
            elif model.kinds[node] != END:
                self._keep(node, self._choose(node))

    def _entrances(self) -> bytearray:
        """Return the nodes to which the start or another component leads."""
        graph = self._model.graph
        labels = self._labels
        is_entered = bytearray(graph.size)
        for entry in self._start:
            is_entered[entry.node] = True
        for node, label in enumerate(labels):
            for target in graph.row(node):
                if labels[target] != label:
                    is_entered[target] = True
        return is_entered

    def _keep(self, node: int, value: Shares) -> None:
        self._values[node] = value
        self._kept_bits += sum(x.bit_length() for x in [*value.numerators, value.denominator])
        limits.MEMORY.check(limits.digits_in_bits(self._kept_bits), "the exact solution")

    # Nodes on no cycle

    def _worths(self, node: int) -> list[Shares]:
        """Return gain + v(target), for each move of a node."""
        model = self._model
        worths = list(map(self._value, model.graph.row(node)))
        effect_ids = model.effect_ids[model.row_starts[node] : model.row_starts[node + 1]]
        for place, effect_id in enumerate(effect_ids):
            if effect_id:
                worths[place] = worths[place].plus(self._gains[effect_id])
        return worths

    def _mean(self, node: int) -> Shares:
        model = self._model
        weight_ids = model.weight_ids[model.row_starts[node] : model.row_starts[node + 1]]
        weights = list(map(model.whole_weights.__getitem__, weight_ids))
        worths = self._worths(node)
        denominator, factors = _common_denominator(worths)
        factors = list(map(mul, factors, weights))
        columns = zip(*[worth.numerators for worth in worths], strict=True)
        numerators = [sum(map(mul, factors, column)) for column in columns]
        mean = Shares(numerators, denominator * sum(weights))
        if node in self._rerolls:
            return mean
        return mean.plus(self._per_roll)

    def _choose(self, node: int) -> Shares:
        player = self._model.kinds[node] - FIRST
        worths = self._worths(node)
        _, factors = _common_denominator(worths)
        own = list(map(mul, factors, [worth.numerators[player] for worth in worths]))
        most = max(own)
        best = [place for place, worth in enumerate(own) if worth == most]
        taken = worths[best[0]]
        self.policy[node] = best[0]
        if len(best) > 1:
            self.ties[node] = best
            if self.telling_tie is None and not all(taken.equals(worths[tie]) for tie in best):
                self.telling_tie = node
        return taken

    # Components with cycles

    def _solve_cycles(self, nodes: list[int], is_entered: bytearray) -> None:
        game, denominator = self._cyclic_game(nodes)
        found = equilibrium(game)
        for choice, best in found.best.items():
            self.policy[nodes[choice]] = found.policy[choice]
            if len(best) > 1:
                self.ties[nodes[choice]] = best
        if self.telling_tie is None and found.telling_tie is not None:
            self.telling_tie = nodes[found.telling_tie]
        if self.passed_tie is None and found.passed_tie is not None:
            self.passed_tie = nodes[found.passed_tie]
        for node, value in zip(nodes, found.values[: game.outside], strict=True):
            if is_entered[node]:
                self._keep(node, value.over(denominator).reduced())

    def _cyclic_game(self, nodes: list[int]) -> tuple[CyclicGame, Integer]:
        """Return a component as a game of its own, and the denominator of its gains.

        Its node i is nodes[i]. Every move out of the component leads to one more, `outside`.
        """
        model = self._model
        places = {node: place for place, node in enumerate(nodes)}
        exits = set[int]().union(*map(model.graph.row, nodes)).difference(places)
        exit_values = [self._values[target] for target in exits]
        denominator, factors = _common_denominator(exit_values)
        nothing = Shares([0] * self._players, denominator)
        later = {}
        for target, value, factor in zip(exits, exit_values, factors, strict=True):
            later[target] = Shares([factor * x for x in value.numerators], denominator)
        rows = []
        choosers = {}
        for place, node in enumerate(nodes):
            is_roll = model.kinds[node] == ROLL
            if not is_roll:
                choosers[place] = model.kinds[node] - FIRST
            earns_per_roll = is_roll and node not in self._rerolls
            row = []
            for move in model.graph.moves(node):
                target = model.targets[move]
                worth = later.get(target, nothing)
                if model.effect_id(move):
                    worth = worth.plus(self._gains[model.effect_id(move)])
                if earns_per_roll:
                    worth = worth.plus(self._per_roll)
                weight = model.whole_weights[model.weight_ids[move]]
                row.append(Move(places.get(target, len(nodes)), weight, worth.numerators))
            rows.append(row)
        return CyclicGame(rows, choosers, self._players, nodes), denominator

    def _value(self, node: int) -> Shares:
        value = self._values.get(node) or self._inner_values.get(node)
        if value is not None:
            return value
        nodes = self._components[self._labels[node]]
        game, denominator = self._cyclic_game(nodes)
        values = game.values({choice: self.policy[nodes[choice]] for choice in game.choosers})
        inner_values = {}
        for inner_node, value in zip(nodes, values[: game.outside], strict=True):
            inner_values[inner_node] = value.over(denominator)
        self._inner_values = inner_values
        return inner_values[node]

    # The answers

    def _unscaled(self, value: Shares) -> Amounts:
        return [mpq(numerator, value.denominator * self._scale) for numerator in value.numerators]

    def value(self) -> Amounts:
        """Return the value of the start."""
        sums = [mpq(0)] * self._players
        for node, weight, effect in self._start:
            later = self.value_at(node)
            for player, gain in enumerate(self._amounts(effect)):
                sums[player] += int(weight) * (gain + later[player])
        total = sum(int(entry.weight) for entry in self._start)
        return [amount / total for amount in sums]

    def value_at(self, node: int) -> Amounts:
        """Return the value of a node."""
        return self._unscaled(self._value(node))

    def values(self, node: int) -> list[Amounts]:
        """Return the value of each option of a choice."""
        return list(map(self._unscaled, self._worths(node)))


def _common_denominator(values: Sequence[Shares]) -> tuple[Integer, list[Integer]]:
    """Return the least common denominator, and the factor that brings each value to it."""
    denominators = [value.denominator for value in values]
    common = gmpy2.lcm(*set(denominators))
    return common, [common // denominator for denominator in denominators]
