"""Strategy iteration in exact arithmetic, for any small game with cycles.

Options are compared by the first terms of the value's expansion in a vanishing discount: the drift
g, the sum h, and the delay w (Veinott, "Discrete dynamic programming with sensitive discount
optimality criteria", 1969). So a move that keeps the value but never ends the game does not pass
for one that earns it. The minimiser replies fully before the maximiser moves (Hoffman and Karp,
"On nonterminating stochastic games", 1966).
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from gmpy2 import mpq

from exactdice.arith.progress import progress
from exactdice.arith.rings import INTEGERS, Element
from exactdice.chains.builder import model_of_rows
from exactdice.chains.chain import EXACT, FundamentalMatrix
from exactdice.chains.stationary import Returns
from exactdice.decisions.subgame import attractor
from exactdice.errors import UndecidedError
from exactdice.linalg import Solver, Vector


@dataclass
class ComponentGame:
    """Each node has (target, weight, gain) moves. One without moves is worth 0.

    A node without an owner adds constant / (its weights together).
    """

    rows: list[list[tuple[int, int, Element]]] = field(default_factory=list)
    owners: list[int] = field(default_factory=list)
    constants: list[Element] = field(default_factory=list)
    policy: list[int] = field(default_factory=list)  # a place in each row

    def add(
        self,
        row: list[tuple[int, int, Element]],
        owner: int = 0,
        constant: Element = 0,
        hint: int = 0,
    ) -> None:
        """Add a node."""
        self.rows.append(row)
        self.owners.append(owner)
        self.constants.append(constant)
        self.policy.append(hint)


def solved(duel: ComponentGame, doom: int) -> tuple[list[int], Vector, bool]:
    """Find the best policy. Return where the value is infinite, with its sign; and the others.

    A chance of both endless gains and endless losses counts as infinite with the sign `doom`.
    The last result tells whether that choice may have mattered.
    """
    doomed: dict[int, int] = {}
    allowed = [list(range(len(row))) for row in duel.rows]
    _leave_stalls(duel)
    while True:  # each round dooms another node, which has no drift from then on
        (drifts, _, _), sums = iterated(duel, allowed)
        signs = [(g > 0) - (g < 0) for g in drifts]
        if not {1, -1} <= set(signs):
            return [doom if i in doomed else s for i, s in enumerate(signs)], sums, bool(doomed)
        # The side that wants it forces a chance of that doom. The other keeps away where it can.
        options = [[duel.rows[i][k][0] for k in places] for i, places in enumerate(allowed)]
        seeds = [i for i, sign in enumerate(signs) if sign == doom]
        doomed |= (lost := attractor(options, seeds, [owner == -doom for owner in duel.owners]))
        for node, targets in enumerate(options):
            if node in lost:
                if lost[node] >= 0:
                    duel.policy[node] = allowed[node][lost[node]]
                allowed[node] = []
            elif duel.owners[node] and targets:
                allowed[node] = [
                    k for k, t in zip(allowed[node], targets, strict=True) if t not in lost
                ]
                if duel.policy[node] not in allowed[node]:
                    duel.policy[node] = allowed[node][0]


def _leave_stalls(duel: ComponentGame) -> None:
    """Start from a policy that stops wherever it can, which is quicker to evaluate."""
    options = [[target for target, _, _ in row] for row in duel.rows]
    own = [
        [row[k]] if owner else row
        for row, owner, k in zip(options, duel.owners, duel.policy, strict=True)
    ]
    never = [False] * len(own)
    stopping = attractor(own, (i for i, row in enumerate(own) if not row), never)
    if len(stopping) < len(own):
        for node, place in attractor(options, stopping, never).items():
            if place >= 0:
                duel.policy[node] = place


def iterated(duel: ComponentGame, allowed: list[list[int]]) -> tuple[Vector, Vector]:
    """Return the drift and the sum under the best policy among the allowed moves."""
    choosers = [i for i, owner in enumerate(duel.owners) if owner and allowed[i]]
    count, seen = 2, set[Any]()
    # Each round has a new policy or one more term, and there are only so many of both.
    for _ in progress(iter(int, 1), "improving the policy"):
        if (policy := tuple(duel.policy)) in seen:  # the last term is not enough to tell them apart
            count += 1
            # With n nodes, policies that agree in the drift and n + 1 more terms agree in all.
            if count > len(duel.rows) + 2:
                raise UndecidedError("the policy goes round, and does not get better")
            seen.clear()
        seen.add(policy)
        series = _expansion(duel, allowed)
        terms = [next(series) for _ in range(count)]
        best = {node: _best(duel, node, allowed[node], terms) for node in choosers}
        if (
            count == 2
            and all(duel.policy[i] in best[i] for i in choosers)
            and _may_stall(duel, allowed, best)
        ):
            count, terms = 3, [*terms, next(series)]
            seen = {policy}
            best = {node: _best(duel, node, best[node], terms) for node in choosers}
        worse = [node for node in choosers if duel.policy[node] not in best[node]]
        if not worse:
            return terms[0], terms[1]
        for node in [node for node in worse if duel.owners[node] < 0] or worse:
            duel.policy[node] = best[node][0]
    raise AssertionError("the loop never ends")


def _best(duel: ComponentGame, node: int, places: list[int], terms: list[Vector]) -> list[int]:
    row, pick = duel.rows[node], max if duel.owners[node] > 0 else min
    for rank, (tops, bottom, _) in enumerate(terms):
        if len(places) > 1:
            worths = [tops[row[k][0]] + (row[k][2] * bottom if rank == 1 else 0) for k in places]
            most = pick(worths)
            places = [k for k, worth in zip(places, worths, strict=True) if worth == most]
    return places


def _may_stall(duel: ComponentGame, allowed: list[list[int]], best: dict[int, list[int]]) -> bool:
    """Tell whether there is a tie, and equally good moves can keep the play going for ever."""
    if all(len(places) == 1 for places in best.values()):
        return False
    options = [
        [duel.rows[i][k][0] for k in best.get(i, places)] for i, places in enumerate(allowed)
    ]
    ends = (node for node, targets in enumerate(options) if not targets)
    return len(attractor(options, ends, duel.owners)) < len(options)


def _expansion(duel: ComponentGame, allowed: list[list[int]]) -> Iterator[Vector]:
    """Yield the terms for the policy: g = P* r, h = H r, and then -H times the last, for ever.

    P* takes the long-run mean, and H f is the sum over all rolls of f less that mean.
    """
    rows, earned = [], []
    for row, owner, constant, k, places in zip(
        duel.rows, duel.owners, duel.constants, duel.policy, allowed, strict=True
    ):
        rows.append([move[:2] for move in ([row[k]] if owner else row)] if places else [])
        earned.append((row[k][2] if owner else constant) if places else 0)
    flows = FundamentalMatrix(model := model_of_rows(rows))
    if not any(earned[node] for part in flows.recurrent_classes for node in part):
        yield Vector([0] * len(rows))
        right = Vector(earned)
        while True:
            yield (term := flows.solved(object(), lambda right=right: right, None, 0))  # type: ignore[misc]
            right = Vector(
                [-t * x for t, x in zip(flows.totals, term.numerators, strict=True)],
                term.denominator,
            )
    system, totals = model.system(part[0] for part in flows.recurrent_classes)
    solver, visits = (
        Solver(system),
        Returns(model, flows.recurrent_classes).visits(EXACT).numerators,
    )

    def solve(right: list[mpq]) -> list[mpq]:
        tops, bottom, _ = solver.exact(Vector(*INTEGERS.common(right)), None, forward=False)
        return [mpq(top, bottom) for top in tops]

    def mean(f: list[mpq]) -> list[mpq]:
        right = [mpq(0)] * len(f)
        for part in flows.recurrent_classes:
            right[part[0]] = sum(visits[i] * f[i] for i in part) / sum(visits[i] for i in part)
        return solve(right)

    f = [mpq(x, sum(w for _, w in row) or 1) for x, row in zip(earned, rows, strict=True)]
    yield Vector(*INTEGERS.common(mean(f)))
    while True:
        rough = solve([total * (x - m) for total, x, m in zip(totals, f, mean(f), strict=True)])
        f = [m - x for x, m in zip(rough, mean(rough), strict=True)]
        yield Vector(*INTEGERS.common([-x for x in f]))
