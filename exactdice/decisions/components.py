"""Solve the Bellman equations of one strongly connected component, given all that it leads to.

Three methods are tried in turn:

1. A component without a real choice, which is sure to be left, is a linear system.
2. So is a small one under the hinted policy. If that policy leaves it, and each of its options
   beats every other, it is the best: whoever goes round for ever does so by worse options, and
   loses without bound.
3. Strategy iteration solves any component.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from exactdice.arith.types import Integer
from exactdice.decisions.attractor import can_stop
from exactdice.decisions.strategy_iteration import ComponentGame, GameMove, solve_game
from exactdice.decisions.subgame import MAXIMISER, MINIMISER, NOBODY, Subgame
from exactdice.linalg import ComponentSolvers, Sweep, System, as_integer, as_integers
from exactdice.tuning import TUNING

Worth = TypeVar("Worth", bound=Integer | float)

_HINT_ROUNDS = 5  # of trying the hints, and mending them


class ComponentValues(NamedTuple):
    """Each of these nodes is worth its numerator / (pivot * the denominator so far)."""

    nodes: Sequence[int]
    numerators: Sequence[Integer]
    pivot: Integer


class PartialSolution:
    """What is known of a subgame so far, and the methods that add one component to it.

    A node in `infinite` has that value. Any other that the present level uses is worth
    numerators[node] / denominator. A worth is such a numerator, or an infinity.
    """

    def __init__(self, game: Subgame, sweep: Sweep, mixed_sign: int) -> None:
        self._game = game
        self._sweep = sweep
        self._mixed_sign = mixed_sign
        self._solvers = ComponentSolvers()
        self.numerators = as_integers(sweep.numerators)
        self.infinite: dict[int, float] = {}
        self.best: dict[int, list[int]] = {}  # the moves of the best value at each choice
        self.policy: dict[int, int] = {}
        self.worthless: set[int] = set()  # choices that are worth as much as never stopping
        self.is_mixed = False  # a chance of both infinities has arisen
        self.may_go_on = False  # the policy may never stop

    @property
    def denominator(self) -> Integer:
        """The denominator so far."""
        return as_integer(self._sweep.denominator)

    def worth(self, move: int, gain: int) -> Integer | float:
        """Return gain + weight * v(target), for a move that leaves its component."""
        target = self._game.graph.targets[move]
        weight = self._game.weights[move]
        if target not in self.infinite:
            return gain * self.denominator + weight * self.numerators[target]
        if weight > 0:
            return self.infinite[target]
        return -self.infinite[target]

    def choose(self, node: int, worths: Sequence[Worth]) -> Worth:
        """Note the best options of a choice, given the worth of each. Return theirs."""
        if self._game.owners[node] == MAXIMISER:
            optimum = max(worths)
        else:
            optimum = min(worths)
        first_move = self._game.graph.row_starts[node]
        best = [move for move, worth in enumerate(worths, first_move) if worth == optimum]
        self.best[node] = best
        self.policy[node] = best[0]
        if not optimum:
            self.worthless.add(node)
        return optimum

    def solve_beside_infinity(self, node: int) -> Integer | float:
        """Return the worth of a node on no cycle, of which some move has an infinite one."""
        game = self._game
        worths = [self.worth(move, game.gains[move]) for move in game.graph.moves(node)]
        if game.owners[node] != NOBODY:
            return self.choose(node, worths)
        infinities = {worth for worth in worths if isinstance(worth, float)}
        if len(infinities) == 1:
            return infinities.pop()
        self.is_mixed = True
        return self._mixed_sign * math.inf

    def solve_component(self, nodes: list[int]) -> ComponentValues:
        """Return the finite values of a component with a cycle, at least those that are needed."""
        values = self._solve_linear(nodes, follow_hints=False)
        if values is None:
            values = self._solve_by_hints(nodes)
        if values is None:
            values = self._solve_by_strategy_iteration(nodes)
        return values

    def _solve_linear(self, nodes: list[int], *, follow_hints: bool) -> ComponentValues | None:
        """Solve a component as a linear system; None if it has a choice, or no finite way out."""
        game = self._game
        row_starts = game.graph.row_starts
        targets = game.graph.targets
        denominator = self.denominator
        places = {node: place for place, node in enumerate(nodes)}
        rows = []
        pivots = []
        right = []
        is_left = False
        for node in nodes:
            low = row_starts[node]
            high = row_starts[node + 1]
            known: Integer = game.constants[node]
            if game.owners[node] != NOBODY:
                if follow_hints:
                    low = game.hints[node]
                    high = low + 1
                elif high - low > 1:
                    return None
                self.best[node] = [low]
                self.policy[node] = low
                known = game.gains[low]
            if known:
                known *= denominator
            row = []
            pivot = game.totals[node]
            for target, weight in zip(targets[low:high], game.weights[low:high], strict=True):
                if target == node:
                    pivot -= weight
                elif target in places:
                    row.append((places[target], weight))
                elif target in self.infinite:
                    return None
                else:
                    known += weight * self.numerators[target]
                    is_left = True
            rows.append(row)
            pivots.append(pivot)
            right.append(known)
        if not is_left:
            return None
        if len(nodes) <= 2:
            return _solve_tiny(nodes, rows, pivots, right)
        needed = list(places.values())
        if not follow_hints:
            needed = [place for place in needed if self._sweep.is_needed(nodes[place])]
        solver = self._solvers.solver_for(System.of_rows(rows, pivots))
        solution = solver.solve(right, needed, transposed=False)
        return ComponentValues(
            [nodes[place] for place in needed],
            as_integers(solution.numerators),
            as_integer(solution.denominator),
        )

    def _solve_by_hints(self, nodes: list[int]) -> ComponentValues | None:
        """Solve a small component by the hints, if they leave it and beat every other option."""
        if len(nodes) > TUNING.hinted_nodes or self.infinite:
            return None
        hints = self._game.hints
        places = {node: place for place, node in enumerate(nodes)}
        for _ in range(_HINT_ROUNDS):
            if not self._do_hints_leave(places):
                return None
            values = self._solve_linear(nodes, follow_hints=True)
            assert values is not None  # it is left, and no value is infinite
            rivals = self._rivals_of_hints(places, values)
            if not rivals:
                return values
            better = {node: move for node, (lead, move) in rivals.items() if lead < 0}
            if not better:  # only ties, on which a player may stall
                return None
            for node, move in better.items():
                hints[node] = move
        return None

    def _do_hints_leave(self, places: dict[int, int]) -> bool:
        """Tell whether the play surely leaves a component if it follows the hints."""
        game = self._game
        outside = len(places)
        options = []
        for node in places:
            if game.owners[node] == NOBODY:
                options.append([places.get(target, outside) for target in game.graph.row(node)])
            else:
                options.append([places.get(game.graph.targets[game.hints[node]], outside)])
        options.append([])
        return len(can_stop(options)) == len(options)

    def _rivals_of_hints(
        self, places: dict[int, int], values: ComponentValues
    ) -> dict[int, tuple[Integer, int]]:
        """Return the choices where the hint has no lead: its least lead, and over which move."""
        game = self._game
        _, numerators, pivot = values
        gain_factor = self.denominator * pivot
        rivals: dict[int, tuple[Integer, int]] = {}
        for node, place in places.items():
            owner = game.owners[node]
            if owner == NOBODY:
                continue
            least_lead: Integer = 0
            for move in game.graph.moves(node):
                if move == game.hints[node]:
                    continue
                target = game.graph.targets[move]
                if target in places:
                    onward = numerators[places[target]]
                else:
                    onward = self.numerators[target] * pivot
                worth = game.gains[move] * gain_factor + game.weights[move] * onward
                lead = owner * (numerators[place] - worth) * pivot  # the pivot, for its sign
                if lead <= least_lead:
                    least_lead = lead
                    rivals[node] = lead, move
        return rivals

    def _solve_by_strategy_iteration(self, nodes: list[int]) -> ComponentValues:
        game = self._game
        self.may_go_on = True
        places = {node: place for place, node in enumerate(nodes)}
        has_swaps = self._has_inner_swap(places)
        component_game = self._component_game(places, has_swaps)
        signs, finite, is_mixed = solve_game(component_game, self._mixed_sign)
        self.is_mixed |= is_mixed
        for node, place in places.items():
            if signs[place]:
                self.infinite[node] = signs[place] * math.inf
        numerators = as_integers(finite.numerators)
        pivot = as_integer(finite.denominator)
        values = {node: numerators[places[node]] for node in nodes if node not in self.infinite}
        for node, place in places.items():
            if game.owners[node] == NOBODY:
                continue
            self.choose(node, self._worths_of_options(node, values, pivot))
            # The maximiser's policy serves both players, by symmetry.
            if has_swaps and game.owners[node] == MINIMISER:
                place += len(nodes)
            self.policy[node] = game.graph.row_starts[node] + component_game.policy[place]
        return ComponentValues(list(values), list(values.values()), pivot)

    def _has_inner_swap(self, places: dict[int, int]) -> bool:
        game = self._game
        for node in places:
            for move in game.graph.moves(node):
                if game.weights[move] < 0 and game.graph.targets[move] in places:
                    return True
        return False

    def _worths_of_options(
        self, node: int, inner: dict[int, Integer], pivot: Integer
    ) -> list[Integer | float]:
        """Return the worths times the pivot, as the finite `inner` values of the component are."""
        game = self._game
        worths = []
        for move in game.graph.moves(node):
            target = game.graph.targets[move]
            gain = game.gains[move]
            worth: Integer | float
            if target in inner:
                worth = gain * self.denominator * pivot + game.weights[move] * inner[target]
            else:
                worth = self.worth(move, gain)
                if not isinstance(worth, float):
                    worth *= pivot
            worths.append(worth)
        return worths

    def _component_game(self, places: dict[int, int], has_swaps: bool) -> ComponentGame:
        """Return a component as a game of its own.

        If it has swaps, each node stands once more, as the other player sees it. Then comes a node
        for all finite ways out, whose worths are gains. Last comes a loop for each infinity.
        """
        game = self._game
        sides = [1]
        if has_swaps:
            sides.append(-1)
        stop = len(places) * len(sides)
        loops: dict[float, int] = {}
        component_game = ComponentGame()
        for side in sides:
            for node in places:
                row, constant = self._component_row(node, side, places, stop, loops)
                hint = game.hints[node] - game.graph.row_starts[node]
                component_game.add(row, side * game.owners[node], constant, hint)
        component_game.add([])
        for infinity, loop in loops.items():
            component_game.add([GameMove(loop, 1, 0)], constant=int(math.copysign(1, infinity)))
        return component_game

    def _component_row(
        self, node: int, side: int, places: dict[int, int], stop: int, loops: dict[float, int]
    ) -> tuple[list[GameMove], Integer]:
        """Return a node's moves and its constant, as one side sees them. Add any loop it needs."""
        game = self._game
        denominator = self.denominator
        row = []
        constant = game.constants[node] * denominator
        for move in game.graph.moves(node):
            target = game.graph.targets[move]
            weight = game.weights[move]
            gain = 0
            if game.owners[node] != NOBODY:
                gain = game.gains[move]
            if target in places:
                place = places[target]
                if side * weight < 0:
                    place += len(places)
                row.append(GameMove(place, abs(weight), side * gain * denominator))
                continue
            worth = self.worth(move, gain)
            if isinstance(worth, float):
                loop = loops.setdefault(side * worth, stop + 1 + len(loops))
                row.append(GameMove(loop, abs(weight), 0))
            else:
                row.append(GameMove(stop, abs(weight), side * worth))
                constant += worth
        return row, side * constant


def _solve_tiny(
    nodes: list[int], rows: list[list[tuple[int, int]]], pivots: list[int], right: list[Integer]
) -> ComponentValues:
    """Solve one or two equations by Cramer's rule. Players who take turns make many of these."""
    if len(nodes) == 1:
        return ComponentValues(nodes, right, pivots[0])
    # p x = r + a y, and q y = s + b x
    p, q = pivots
    r, s = right
    a = sum(weight for _, weight in rows[0])
    b = sum(weight for _, weight in rows[1])
    return ComponentValues(nodes, [q * r + a * s, p * s + b * r], p * q - a * b)
