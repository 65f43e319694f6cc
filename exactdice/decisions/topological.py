"""Solve the Bellman equations exactly, one strongly connected component at a time.

The components go in reverse topological order. For a node on no cycle, that is backward induction:
its equation gives its value at once. A component with a cycle goes to `components`.

Options of equal value are not all equally good: some keep the value for ever, and never earn it.
So where the policy may not stop, a last pass steers it towards an end, and finds the plays whose
sum does not exist.
"""

from collections.abc import Collection, Sequence
from operator import mul

from exactdice.arith.rings import INTEGERS
from exactdice.arith.types import Integer
from exactdice.decisions.attractor import SEED, attractor, can_stop
from exactdice.decisions.components import PartialSolution
from exactdice.decisions.subgame import NOBODY, Subgame
from exactdice.linalg import Graph, Level, Sweep, full_mask, index_array, nodes_in


class SubgameSolution(PartialSolution):
    """The values of a subgame, and a policy that earns them.

    A wanted node is worth numerators[node] / denominator, unless it is in `infinite` or in
    `undefined`. None wants all. A chance of both infinities counts as the one of `mixed_sign`.
    """

    def __init__(self, game: Subgame, wanted: Collection[int] | None, mixed_sign: int) -> None:
        levels = game.graph.condensation.levels(full_mask(game.graph.size))
        sweep = Sweep(INTEGERS, game.graph, levels, wanted)
        super().__init__(game, sweep, mixed_sign)
        for level in sweep:
            self._solve_level(level)
        sweep.finished()
        self.undefined: set[int] = set()
        if self.may_go_on:
            self._stop_where_possible()
            self.undefined = self._find_undefined()

    def _solve_level(self, level: Level) -> None:
        game = self._game
        row_starts = game.graph.row_starts
        targets = game.graph.targets
        infinite = self.infinite
        value_of = self.numerators.__getitem__
        denominator = self.denominator
        cyclic = list(level.components)
        nodes: list[int] = []
        numerators: list[Integer] = []
        pivots: list[Integer] = []
        for node in level.singles:
            low = row_starts[node]
            high = row_starts[node + 1]
            row = targets[low:high]
            if node in row:
                cyclic.append([node])
                continue
            if infinite and not infinite.keys().isdisjoint(row):
                worth = self.solve_beside_infinity(node)
                if isinstance(worth, float):
                    infinite[node] = worth
                    continue
            elif game.owners[node] == NOBODY:
                terms = map(mul, game.weights[low:high], map(value_of, row))
                worth = sum(terms, game.constants[node] * denominator)
            else:
                worths: list[Integer] = list(map(mul, game.weights[low:high], map(value_of, row)))
                for place, gain in enumerate(game.gains[low:high]):
                    if gain:
                        worths[place] += gain * denominator
                worth = self.choose(node, worths)
            nodes.append(node)
            numerators.append(worth)
            pivots.append(game.totals[node])
        for component in cyclic:
            values = self.solve_component(component)
            nodes += values.nodes
            numerators += values.numerators
            pivots += [values.pivot] * len(values.nodes)
        self._sweep.record(nodes, numerators, pivots)

    def _targets_under_policy(self) -> list[Sequence[int]]:
        graph = self._game.graph
        targets: list[Sequence[int]] = [graph.row(node) for node in range(graph.size)]
        for node, move in self.policy.items():
            targets[node] = [graph.targets[move]]
        return targets

    def _stop_where_possible(self) -> None:
        """Among the best moves, take one that leads to an end, where the policy never gets to one.

        With two players that is safe only where the value is that of never stopping.
        """
        game = self._game
        has_one_player = len(set(game.owners) - {NOBODY}) < 2 and min(game.weights, default=1) > 0
        free = self.worthless - self.infinite.keys()
        if has_one_player:
            free = self.best.keys() - self.infinite.keys()
        options = self._targets_under_policy()
        stopping = can_stop(options)
        for node in free:
            options[node] = [game.graph.targets[move] for move in self.best[node]]
        for node, place in attractor(options, stopping).items():
            if place != SEED and node in free:
                self.policy[node] = self.best[node][place]

    def _find_undefined(self) -> set[int]:
        """Return where the policy may gain and lose for ever with no drift, and so has no sum."""
        row_starts = index_array([0])
        targets = index_array()
        for row in self._targets_under_policy():
            targets.extend(row)
            row_starts.append(len(targets))
        graph = Graph(row_starts, targets)
        swinging = []
        for nodes in graph.condensation.closed_components:
            if nodes[0] not in self.infinite and any(map(self._earns, nodes)):
                swinging.append(nodes[0])
        if not swinging:
            return set()
        return set(nodes_in(graph.leading_to(swinging))) - self.infinite.keys()

    def _earns(self, node: int) -> bool:
        """Tell whether a move from this node, under the policy, can change the sum."""
        game = self._game
        if node in self.policy:
            return game.gains[self.policy[node]] != 0
        gains = {game.gains[move] for move in game.graph.moves(node)}
        if len(gains) == 1:  # `per_roll` may cancel it
            return game.constants[node] != 0
        return len(gains) > 1
