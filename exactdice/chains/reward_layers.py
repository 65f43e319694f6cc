"""Follow a Markov reward process layer by layer: layer k has the plays that have earned k strides.

No reward is negative. With Z the moves that earn nothing, and m(k) the masses with which plays
enter layer k, the mean visits within that layer are

    x(k) = m(k) (I - Z)^-1,

which is one sparse system. A move that earns s strides carries its share of them into m(k + s). So
this is the chain on the pairs (node, total so far), with one set of factors for all its layers.
(I - Z)^-1, which is dense, is never written down. If Z has no cycles, a layer is one sweep in
topological order.

In fixed point, each new mass is rounded, and the error is counted. A mass that is off by e changes
no chance by more than e, so the errors only add up.
"""

import math
import threading
from collections.abc import Sequence
from itertools import starmap
from operator import mul
from typing import NamedTuple, TypeAlias

from flint import arb
from gmpy2 import divexact, gcd, lcm, mpq, mpz

from exactdice import limits
from exactdice.arith.convert import from_ball, to_ball
from exactdice.arith.lazy import lazy
from exactdice.arith.precision import cached_precision, precision
from exactdice.arith.progress import progress
from exactdice.arith.sums import balanced
from exactdice.arith.types import Integer
from exactdice.chains.fundamental import FIRST_BITS
from exactdice.chains.reward_graph import DONE, START, RewardGraph
from exactdice.linalg import Solver, System, Vector, as_integer, as_integers, balls_of, full_mask
from exactdice.linalg.ball_vector import BALL_GUARD
from exactdice.tuning import TUNING

_SUBJECT = "the law of the total"
_STEPS_OF_A_MOVE = 10  # in the solution of one layer

_Masses: TypeAlias = dict[int, Integer]  # by place, or DONE


class _Exit(NamedTuple):
    """A move that leaves its layer or the play. Its target is a place, or DONE."""

    source: int
    target: int
    weight: int
    strides: int


class _Front(NamedTuple):
    """The play before a layer. Its masses stand over one denominator."""

    layer: int
    waiting: dict[int, _Masses]  # what enters this layer and each later one
    done: Integer  # in earlier layers
    denominator: Integer
    error: Integer = 0  # of all masses together


class _Equation(NamedTuple):
    """pivot * y[place] = m[place] + the sum of weight * y[source]."""

    place: int
    pivot: Integer
    sources: Sequence[int]
    weights: Sequence[Integer]


class _Sweep:
    """A system without cycles, in topological order."""

    def __init__(self, system: System) -> None:
        self._equations = []
        self._level_pivots = []
        pivots = as_integers(system.pivots)
        for singles, _ in system.graph.condensation.levels(full_mask(system.size)):
            self._level_pivots.append({pivots[place] for place in singles})
            for place in singles:
                weights = [mpz(as_integer(weight)) for _, weight in system.row(place)]
                sources = list(system.graph.row(place))
                self._equations.append(_Equation(place, mpz(pivots[place]), sources, weights))

    @lazy
    def scale(self) -> mpz:
        """A number that makes the solution for any whole right side whole."""
        return balanced(mul, starmap(lcm, self._level_pivots), mpz(1))

    def solve(self, right: Sequence[Integer]) -> list[Integer]:
        """Return the solution, with each division rounded down."""
        y = list(right)
        value_of = y.__getitem__
        for place, pivot, sources, weights in self._equations:
            y[place] = sum(map(mul, map(value_of, sources), weights), y[place]) // pivot
        return y


class Layers:
    """The chance that a play is done within so many strides, for a graph without symbols.

    A layer counts once its front is assigned, so an exception at any point leaves a whole play.
    """

    def __init__(self, graph: RewardGraph, stride: mpq) -> None:
        places = {node: place for place, node in enumerate(graph)} | {DONE: DONE}
        self._exits = []
        rows = []
        pivots = []
        for node, moves in graph.items():
            row = []
            pivot = 0
            for target, element, reward in moves:
                if target == node and not reward:
                    continue
                weight = int(as_integer(element))
                pivot += weight
                if target == DONE or reward:
                    strides = int(reward / stride)
                    self._exits.append(_Exit(places[node], places[target], weight, strides))
                elif target in places:
                    row.append((places[target], weight))
            rows.append(row)
            pivots.append(pivot)
        self._system = System.of_rows(rows, pivots)
        self._sources = {move.source for move in self._exits}
        self._start = places[START]
        self._lock = threading.RLock()
        self._front = self._first_front(1)
        self._history: dict[int, tuple[Integer, Integer]] = {}  # (done, denominator) by layer
        self._rounded_fronts: dict[int, _Front] = {}  # by bits
        self._rounded_history: dict[tuple[int, int], tuple[Integer, Integer]] = {}  # (done, error)

    def _first_front(self, denominator: int) -> _Front:
        return _Front(0, {0: {self._start: denominator}}, 0, denominator)

    @lazy
    def _sweep(self) -> _Sweep | None:
        """The sweep, if the moves that earn nothing have no cycle."""
        system = self._system.transposed
        if system.graph.condensation.count < system.size:
            return None
        return _Sweep(system)

    def _carried(self, shares: Sequence[Integer]) -> list[Integer]:
        """Return the mass of each exit, from each node's visits over its total weight."""
        return [shares[source] * weight for source, _, weight, _ in self._exits]

    def _entering(self, front: _Front) -> list[Integer]:
        """Return m(k), or nothing if it is 0."""
        masses = front.waiting.get(front.layer, {})
        if not masses.keys() - {DONE}:
            return []
        return [masses.get(place, 0) for place in range(self._system.size)]

    def _after(self, front: _Front, carried: Sequence[Integer], factor: Integer) -> _Front:
        """Return the next front, from what each exit carries, over a denominator so much larger."""
        waiting = {}
        for layer, masses in front.waiting.items():
            waiting[layer] = {place: mass * factor for place, mass in masses.items()}
        for (_, target, _, strides), mass in zip(self._exits, carried, strict=False):
            if mass:
                masses = waiting.setdefault(front.layer + strides, {})
                masses[target] = masses.get(target, 0) + mass
        done = front.done * factor + waiting.pop(front.layer, {}).get(DONE, 0)
        return _Front(front.layer + 1, waiting, done, front.denominator * factor, front.error)

    def _check_steps(self, layers: int, digits: int, advice: str) -> None:
        moves = len(self._system.weight_ids) + len(self._exits)
        limits.STEPS.check(
            limits.steps(_STEPS_OF_A_MOVE * moves * layers, digits), _SUBJECT, advice
        )
        limits.MEMORY.check(digits * (layers + self._system.size), _SUBJECT, advice)

    # Exactly

    @lazy
    def _exact_solver(self) -> Solver:
        return Solver(self._system.transposed)

    def _next_front(self, front: _Front) -> _Front:
        entering = self._entering(front)
        if not entering:
            return self._after(front, [], 1)
        factor: Integer
        if self._sweep is None:
            flow = self._exact_solver.exact(Vector(entering), self._sources, transposed=False)
            shares = as_integers(flow.numerators)
            factor = as_integer(flow.denominator)
        else:
            scale = self._sweep.scale
            shares = self._sweep.solve([mass * scale for mass in entering])
            common = gcd(scale, *shares)
            shares = [divexact(share, common) for share in shares]
            factor = scale // common
        return self._after(front, self._carried(shares), factor)

    def advance(self, n: int, most_bits: float = math.inf) -> bool:
        """Follow the play through layer n, while it is below so many bits; tell whether it is."""
        with self._lock:
            for layer in progress(range(self._front.layer, n + 1), "adding up", n):
                if self._front.denominator.bit_length() >= most_bits:
                    return False
                digits = limits.digits_in_bits(self._front.denominator.bit_length())
                self._check_steps(n, digits, limits.USE_CERTIFIED)
                front = self._next_front(self._front)
                self._history[layer] = front.done, front.denominator
                self._front = front
            _, denominator = self._history[n]
        return denominator.bit_length() < most_bits

    def chance_within(self, n: int) -> mpq:
        """Return the chance of being done with at most n strides."""
        self.advance(n)
        return mpq(*self._history[n])

    # In fixed point

    @lazy
    def _ball_solver(self) -> Solver:
        return Solver(self._system)

    def _next_rounded_front(self, front: _Front, bits: int) -> _Front:
        entering = self._entering(front)
        if not entering:
            return self._after(front, [], 1)
        loss = sum(as_integers(self._system.pivots))  # a division loses less mass than its pivot
        if self._sweep is not None and loss.bit_length() < min(BALL_GUARD, TUNING.long_weight_bits):
            carried = self._carried(self._sweep.solve(entering))
            return self._after(front._replace(error=front.error + loss), carried, 1)
        right = Vector(entering, front.denominator)
        flow = self._ball_solver.balls.enclosed(right, self._sources, bits, transposed=True)
        if flow is None:
            flow = self._exact_solver.exact(right, self._sources, transposed=False)
        shares = balls_of(flow)
        unit = to_ball(front.denominator)
        balls = [shares[source] * unit * weight for source, _, weight, _ in self._exits]
        carried = [mpz(from_ball(ball.mid().floor())) for ball in balls]
        radii = sum((ball.rad() for ball in balls), arb(0))
        error = front.error + len(balls) + mpz(from_ball(radii.upper().ceil()))
        return self._after(front._replace(error=error), carried, 1)

    def ball_within(self, n: int, bits: int) -> arb:
        """Return a ball around the chance of being done with at most n strides."""
        bits = cached_precision(bits, least=FIRST_BITS)
        self._check_steps(n, limits.digits_in_bits(bits), "ask about a smaller total")
        with precision(bits + BALL_GUARD), self._lock:
            front = self._rounded_fronts.get(bits) or self._first_front(1 << bits)
            for layer in progress(range(front.layer, n + 1), "adding up", n):
                front = self._next_rounded_front(front, bits)
                self._rounded_history[bits, layer] = front.done, front.error
                self._rounded_fronts[bits] = front
            done, error = self._rounded_history[bits, n]
            return (to_ball(done) + arb(0, to_ball(error))) * arb((1, -bits))
