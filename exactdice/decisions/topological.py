"""The exact values of a contest, part by part from the last, and a policy that earns them."""

import math
from collections.abc import Collection, Hashable, Sequence
from operator import mul

from exactdice.arith.rings import INTEGERS, Element
from exactdice.decisions.strategy_iteration import ComponentGame, solved
from exactdice.decisions.subgame import Subgame, attractor
from exactdice.linalg import Graph, Part, Sweep, System, index_array, shared_part
from exactdice.tuning import TUNING

Solved = tuple[list[int], list[Element], Element]  # nodes, their numerators, and the pivot


class Settlement:
    """Node i is worth tops[i] / bottom if it is wanted, unless it is in `endless` or `undefined`.

    `doom` is the sign that a chance of both infinities counts as; `is_mixed` tells if one arose.
    """

    def __init__(self, contest: Subgame, wanted: Collection[int] | None, doom: int) -> None:
        self._contest, self._doom, graph = contest, doom, contest.graph
        self.endless: dict[int, float] = {}
        self.best: dict[int, list[int]] = {}  # the moves of the best value
        self.policy: dict[int, int] = {}
        self.undefined: set[int] = set()
        self.is_mixed = self._may_go_on = False
        self._idle: set[int] = set()  # choices that are worth as much as never stopping
        self._alike: dict[Hashable, Part] = {}
        levels = graph.structure.levels(bytes([1]) * graph.size)
        self._sweep = Sweep(INTEGERS, graph, levels, wanted)
        for singles, parts in self._sweep:
            self._level(singles, parts)
        self.numerators, self.denominator = self._sweep.finished()
        if self._may_go_on:
            self._stop_where_it_can()
            self._find_undefined()

    def _level(self, singles: Sequence[int], parts: list[list[int]]) -> None:
        graph, weights, gains, constants, totals, owners, *_ = self._contest
        first, targets, sweep, endless = graph.row_starts, graph.targets, self._sweep, self.endless
        value, bottom = sweep.numerators.__getitem__, sweep.denominator
        nodes, tops, pivots, parts = [], [], [], list(parts)
        for node in singles:
            low, high = first[node], first[node + 1]
            row = targets[low:high]
            if node in row:
                parts.append([node])
                continue
            terms = map(mul, weights[low:high], map(value, row))
            if endless and not endless.keys().isdisjoint(row):
                top = self._beside_infinity(node)
            elif owners[node]:
                pairs = zip(terms, gains[low:high], strict=True)
                top = self._choose(node, [x + gain * bottom if gain else x for x, gain in pairs])
            else:
                top = sum(terms, constants[node] * bottom)
            if type(top) is float:
                endless[node] = top
            else:
                nodes.append(node)
                tops.append(top)
                pivots.append(totals[node])
        for part in parts:
            found, own, pivot = self._linear(part) or self._hinted(part) or self._general(part)
            nodes += found
            tops += own
            pivots += [pivot] * len(found)
        sweep.settle(nodes, tops, pivots)

    def _beside_infinity(self, node: int) -> Element:
        """Return the value of a single node of which some move has an infinite one."""
        worths = [self._worth(k, self._contest.gains[k]) for k in self._contest.graph.moves(node)]
        if self._contest.owners[node]:
            return self._choose(node, worths)
        signs = {worth for worth in worths if type(worth) is float}
        self.is_mixed |= len(signs) > 1
        return self._doom * math.inf if len(signs) > 1 else signs.pop()

    def _worth(self, move: int, gain: int) -> Element:
        """Return gain + weight * (target) for a move that leaves its part, or an infinity."""
        target, weight = self._contest.graph.targets[move], self._contest.weights[move]
        if target in self.endless:
            return self.endless[target] if weight > 0 else -self.endless[target]
        return gain * self._sweep.denominator + weight * self._sweep.numerators[target]

    def _choose(self, node: int, worths: list[Element]) -> Element:
        most, low = (
            (max if self._contest.owners[node] > 0 else min)(worths),
            self._contest.graph.row_starts[node],
        )
        best = self.best[node] = [k for k, worth in enumerate(worths, low) if worth == most]
        self.policy[node] = best[0]
        if not most:
            self._idle.add(node)
        return most

    def _hinted(self, part: list[int], tries: int = 4) -> Solved | None:
        """Solve a small part by the hints, if they leave it and beat every other option.

        Whoever then goes round for ever does so by worse options, and loses without bound.
        """
        graph, weights, gains, _, _, owners, hints, *_ = self._contest
        if len(part) > TUNING.hinted_nodes or self.endless:
            return None
        places = {node: place for place, node in enumerate(part)}
        rows = ([graph.targets[hints[i]]] if owners[i] else graph.row(i) for i in part)
        options = [[places.get(target, len(part)) for target in row] for row in rows] + [[]]
        if len(attractor(options, [len(part)], [False] * len(options))) < len(options):
            return None
        found = self._linear(part, is_hinted=True)
        assert found is not None
        (_, tops, pivot), bottom, values = found, self._sweep.denominator, self._sweep.numerators
        leads: dict[int, tuple[Element, int]] = {}  # the hint's least lead, and over which option
        for node in filter(owners.__getitem__, part):
            own = tops[places[node]]
            for k in graph.moves(node):
                target = graph.targets[k]
                worth = tops[places[target]] if target in places else values[target] * pivot
                slack = own - weights[k] * worth - gains[k] * bottom * pivot
                if (
                    k != hints[node]
                    and (lead := owners[node] * slack * pivot) <= leads.get(node, (0,))[0]
                ):
                    leads[node] = lead, k
        if not leads:
            return found
        better = {node: k for node, (lead, k) in leads.items() if lead}
        for node, k in better.items():
            hints[node] = k
        return self._hinted(part, tries - 1) if better and tries else None

    def _linear(self, part: list[int], *, is_hinted: bool = False) -> Solved | None:
        """Solve a part that has no choice to make and is sure to be left, if this is one."""
        graph, weights, gains, constants, totals, owners, hints, *_ = self._contest
        first, targets, sweep = graph.row_starts, graph.targets, self._sweep
        places, values, endless = (
            {node: place for place, node in enumerate(part)},
            sweep.numerators,
            self.endless,
        )
        rows, pivots, right, is_left = [], [], [], False
        for node in part:
            low, high, row, pivot = first[node], first[node + 1], [], totals[node]
            top = constants[node]
            if owners[node]:
                if high - low > 1 and not is_hinted:
                    return None
                low, high = (hints[node], hints[node] + 1) if is_hinted else (low, high)
                self.best[node], self.policy[node], top = [low], low, gains[low]
            top = top and top * sweep.denominator
            for target, weight in zip(targets[low:high], weights[low:high], strict=True):
                if target == node:
                    pivot -= weight
                elif target in places:
                    row.append((places[target], weight))
                elif target in endless:
                    return None
                else:
                    top, is_left = top + weight * values[target], True
            rows.append(row)
            pivots.append(pivot)
            right.append(top)
        if not is_left:
            return None
        if len(part) == 1:
            return part, right, pivots[0]
        if len(part) == 2:  # two players who take turns make many of these; use Cramer's rule
            (a, b), (p, q), (x, y) = (sum(w for _, w in row) for row in rows), pivots, right
            return part, [q * x + a * y, p * y + b * x], p * q - a * b
        needed = [place for place, node in enumerate(part) if is_hinted or sweep.is_needed(node)]
        factored = shared_part(System.of_rows(rows, pivots), self._alike)
        return [part[place] for place in needed], *factored.solve(right, needed, forward=False)

    def _general(self, part: list[int]) -> Solved:
        """Solve any part.

        If it has swaps, each node stands once more, as the other player sees it.
        """
        graph, weights, gains, _, _, owners, *_ = self._contest
        self._may_go_on = True
        places = {node: place for place, node in enumerate(part)}
        moves = [k for node in part for k in graph.moves(node)]
        swaps = any(weights[k] < 0 and graph.targets[k] in places for k in moves)
        duel = self._duel(part, places, (1, -1) if swaps else (1,))
        signs, (tops, pivot, _), is_mixed = solved(duel, self._doom)
        self.is_mixed |= is_mixed
        self.endless |= {
            node: signs[place] * math.inf for node, place in places.items() if signs[place]
        }
        for node, place in places.items():
            if owners[node]:
                worths = []
                for k in graph.moves(node):
                    if (target := graph.targets[k]) in places and target not in self.endless:
                        worths.append(
                            gains[k] * self._sweep.denominator * pivot
                            + weights[k] * tops[places[target]]
                        )
                    else:
                        worth = self._worth(k, gains[k])
                        worths.append(worth if type(worth) is float else worth * pivot)
                self._choose(node, worths)
                # The maximiser's policy serves both players, by symmetry.
                own = place + len(part) if swaps and owners[node] < 0 else place
                self.policy[node] = graph.row_starts[node] + duel.policy[own]
        finite = [node for node in part if node not in self.endless]
        return finite, [tops[places[node]] for node in finite], pivot

    def _duel(
        self, part: list[int], places: dict[int, int], sides: tuple[int, ...]
    ) -> ComponentGame:
        graph, weights, gains, constants, _, owners, hints, *_ = self._contest
        bottom, stop, duel = self._sweep.denominator, len(part) * len(sides), ComponentGame()
        beyond: dict[float, int] = {}  # the nodes that stand for the infinities
        for side in sides:
            for node in part:
                row, constant = [], constants[node] * bottom
                for k in graph.moves(node):
                    gain = gains[k] if owners[node] else 0
                    if (target := graph.targets[k]) in places:
                        is_other = (side < 0) != (weights[k] < 0)
                        row.append(
                            (
                                places[target] + len(part) * is_other,
                                abs(weights[k]),
                                side * gain * bottom,
                            )
                        )
                    elif type(worth := self._worth(k, gain)) is float:
                        row.append(
                            (
                                beyond.setdefault(side * worth, stop + 1 + len(beyond)),
                                abs(weights[k]),
                                0,
                            )
                        )
                    else:
                        row.append((stop, abs(weights[k]), side * worth))
                        constant += worth
                duel.add(
                    row, side * owners[node], side * constant, hints[node] - graph.row_starts[node]
                )
        duel.add([])
        for worth, node in beyond.items():
            duel.add([(node, 1, 0)], 0, 1 if worth > 0 else -1)
        return duel

    def _followed(self, node: int) -> Sequence[int]:
        graph = self._contest.graph
        return [graph.targets[self.policy[node]]] if node in self.policy else graph.row(node)

    def _stop_where_it_can(self) -> None:
        """Among the best moves, take one that leads to a stop, where the policy never gets to one.

        With two players that is safe only where the value is that of never stopping.
        """
        contest, graph = self._contest, self._contest.graph
        is_alone = len(set(contest.owners) - {0}) < 2 and min(contest.weights, default=1) > 0
        options, never = list(map(self._followed, range(graph.size))), [False] * graph.size
        stopping = attractor(options, (i for i, row in enumerate(options) if not row), never)
        free = {i for i in (self.best if is_alone else self._idle) if i not in self.endless}
        for node in free:
            options[node] = [graph.targets[k] for k in self.best[node]]
        for node, place in attractor(options, stopping, never).items():
            if place >= 0 and node in free:
                self.policy[node] = self.best[node][place]

    def _find_undefined(self) -> None:
        """Note where the policy may gain and lose for ever with no drift, and so has no sum."""
        contest, first, targets = self._contest, index_array([0]), index_array()
        for node in range(contest.graph.size):
            targets.extend(self._followed(node))
            first.append(len(targets))

        def earns(node: int) -> bool:
            if node in self.policy:
                return contest.gains[self.policy[node]] != 0
            gains = {contest.gains[k] for k in contest.graph.moves(node)}
            if len(gains) == 1:  # `per_roll` may cancel it
                return contest.constants[node] != 0
            return len(gains) > 1

        graph = Graph(first, targets)
        swinging = [
            p[0] for p in graph.structure.closed if p[0] not in self.endless and any(map(earns, p))
        ]
        if swinging:
            leads = graph.leading_to(swinging)
            self.undefined = {
                node for node in range(graph.size) if leads[node]
            } - self.endless.keys()
