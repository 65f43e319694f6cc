"""Follow a large play on arrays, with a proved bound on what rounding loses."""

import threading
from collections.abc import Callable, Collection

import numpy as np
from flint import arb
from gmpy2 import mpz
from scipy.sparse import csr_array

from exactdice import limits
from exactdice.arith.progress import progress
from exactdice.chains.chain import Chain
from exactdice.chains.step_exact import FEWER_ROLLS
from exactdice.linalg import Mask, arrays
from exactdice.linalg.arrays import Integers as Array
from exactdice.linalg.arrays import view
from exactdice.tuning import TUNING

_SUBJECT = "following the game"
_FARTHEST = 2**26  # rolls; past this, the bound on the rounding tells no roll from the next
_ROUNDING = 2.0**-51  # of one operation, with room to spare
_TINY = 1e-150  # smaller entries of a power are dropped, so that no product underflows
_LOST = 1e-100  # more than all that underflows or is dropped can add up to
_CALL = 6_000  # the cost of one call to numpy, in steps on arrays


class RoundedStepper:
    """The moves among some nodes. The goals are one more node, the last, which is never left."""

    def __init__(self, chain: Chain, inside: Mask, goals: Collection[int]) -> None:
        model, is_inside = chain.model, arrays.flags(inside)
        is_inside[list(goals)] = False
        self.nodes = np.flatnonzero(is_inside)
        size = self.size = len(self.nodes) + 1
        places = np.full(len(is_inside), -1)
        places[self.nodes], places[list(goals)] = np.arange(size - 1), size - 1
        moves, begin = arrays.moves_of(view(model.row_starts), self.nodes)
        # No sum below has more terms than there are moves and nodes.
        weights = arrays.integers(model.weights, len(moves) + size)[view(model.weight_ids)[moves]]
        totals = np.append(arrays.row_sums(weights, begin), 0)
        idle, targets = np.flatnonzero(totals == 0), places[view(model.targets)[moves]]
        totals[idle], is_kept = 1, targets >= 0
        self.is_closed = bool(is_kept.all())
        targets = np.concatenate([targets[is_kept], idle])
        order = np.argsort(targets, kind="stable")
        self._sources = np.concatenate([arrays.sources(begin)[is_kept], idle])[order]
        self._weights = np.concatenate([weights[is_kept], totals[idle]])[order]
        self._first, self._totals = arrays.starts(np.bincount(targets, minlength=size)), totals
        self._scale, self._start = int(sum(chain.start_weights.values())), np.zeros(size, object)
        for node, mass in chain.start_weights.items():
            if places[node] >= 0:
                self._start[places[node]] += int(mass)
            else:
                self.is_closed = False
        self._known: dict[int, tuple[Array, list[Array]]] = {}
        self._lock = threading.RLock()

    def bracket(
        self, goal: tuple[float, float], rest: tuple[float, float], likely: Callable[[], int]
    ) -> tuple[int, bool]:
        """Return a roll before which the goals' chance is below `goal`, and if it is surely the
        first.

        The pairs are bounds on that chance and on what it leaves.

        No float is negative, so nothing cancels. A roll rounds three times for a chance, and once
        for each term of a node's sum: one for each move into it, or for each node if the matrix
        is squared. Relative errors add up like that only while they are small.
        """
        chances = (self._weights / self._totals[self._sources]).astype(float)
        matrix, size = arrays.matrix(self._first, self._sources, chances), self.size
        terms = arrays.most_moves(self._first)
        if size <= TUNING.squared_float_nodes:
            terms += size
        by_rest = self.is_closed and rest[1] < 0.01

        def side(x: Array, n: int) -> int:
            """Return -1 if the goal is surely not reached, 1 if it surely is, and else 0."""
            slack = ((n + 2) * (terms + 8) + size) * _ROUNDING
            if slack > 2**-4:
                return 0
            value, (low, high) = (-x[:-1].sum(), (-rest[1], -rest[0])) if by_rest else (x[-1], goal)
            error = abs(value) * slack + _LOST
            return -1 if value + error < low else int(value - error >= high)

        x, n, cost = (self._start / self._scale).astype(float), 0, len(chances) + size + _CALL
        if side(x, 0) >= 0:
            return 0, side(x, 0) > 0
        powers, budget = [(1, matrix)], size**3 // 8 // cost + TUNING.unsquared_rolls
        for step in progress(range(_FARTHEST), "rolling"):
            stride, power = powers[-1]
            ahead = power @ x
            if (verdict := side(ahead, n + stride)) < 0:
                x, n = ahead, n + stride
            elif stride == 1:
                return n + 1, verdict > 0
            else:
                powers.pop()
                budget = _FARTHEST
            if n > _FARTHEST or (
                size > TUNING.squared_float_nodes and step * cost > limits.ARRAY_STEPS.most
            ):
                break
            if size > TUNING.squared_float_nodes and step == 3 * 10**9 // cost:
                limits.ARRAY_STEPS.check(likely() * cost, _SUBJECT, FEWER_ROLLS)
            if size <= TUNING.squared_float_nodes and (budget := budget - 1) < 0:
                dense, budget = power.toarray() if stride == 1 else power, size // 8
                while stride == powers[-1][0] or stride * cost < size * size:
                    stride, dense = 2 * stride, dense @ dense
                    dense[dense < _TINY] = 0
                powers.append((stride, dense))
        return n + 1, False

    def _rolled(self, n: int, bits: int) -> tuple[Array, list[Array], int]:
        """Return the limbs of the masses after n rolls or more, the goals' so far, and their width.

        A node divides its mass by its total and rounds down, and so loses less than that total.
        A limb times the heaviest total or inflow stays below 2**61, so that it fits an int64.
        """
        heaviest = max(self._totals.max(), arrays.row_sums(self._weights, self._first).max())
        is_short = self._weights.dtype == np.int64 and heaviest < 2**37
        weights, totals = self._weights, self._totals
        if not is_short:
            weights, totals = weights.astype(object), totals.astype(object)
        width = (61 - int(heaviest).bit_length()) // 8 * 8 if is_short else bits
        count, cost = -(-bits // width), 1 if is_short else 30 + bits // 30
        work = n * count * (cost * (2 * len(self._sources) + 12 * self.size) + 2 * _CALL)
        limits.ARRAY_STEPS.check(work, _SUBJECT, FEWER_ROLLS)
        limits.MEMORY.check(
            (80 * self.size + 20 * n) * count + 300 * n, _SUBJECT, "ask for fewer digits"
        )
        if bits not in self._known:
            whole = (self._start << count * width) // self._scale
            limbs = [whole >> k * width for k in range(count)][::-1]
            masses = np.array(
                [limbs[0], *(limb & (1 << width) - 1 for limb in limbs[1:])],
                self._weights.dtype if is_short else object,
            )
            self._known[bits] = masses, [masses[:, -1].copy()]
        masses, history = self._known.pop(bits)
        matrix = (
            csr_array((weights, self._sources, self._first), (self.size,) * 2) if is_short else None
        )
        for _ in progress(range(len(history), n + 1), "rolling", n):
            rest = 0
            for limb in masses:
                limb += rest << width
                share = limb // totals
                rest = limb - share * totals
                limb[:] = (
                    arrays.row_sums(weights * share[self._sources], self._first)
                    if matrix is None
                    else matrix @ share
                )
            for k in range(count - 1, 0, -1):
                masses[k - 1] += masses[k] >> width
                masses[k] &= (1 << width) - 1
            history.append(masses[:, -1].copy())
        self._known[bits] = masses, history
        return masses, history, width

    def _balls(self, n: int, bits: int, pick: Callable[[Array, list[Array]], Array]) -> list[arb]:
        lost = (n + 1) * (int(self._totals.sum()) + self.size)
        bits = (
            max(160, 1 << (bits - 1).bit_length())
            + (int(self._totals.sum()).bit_length() + 32) // 8 * 8
        )
        with self._lock:
            masses, history, width = self._rolled(n, bits)
            limbs = pick(masses, history)
            values = (
                list(map(mpz, limbs[0]))
                if limbs.dtype == object
                else arrays.from_limbs(limbs, width)
            )
        return [arb(int(value), lost) * arb((1, -width * len(limbs))) for value in values]

    def reached(self, n: int, bits: int) -> arb:
        """Return a ball around the chance of having reached a goal within n rolls."""
        return self._balls(n, bits, lambda _, history: history[n][:, None])[0]

    def masses(self, n: int, bits: int) -> list[arb]:
        """Return balls around the chance of each node after n rolls. Ask for one n only."""
        return self._balls(n, bits, lambda masses, _: masses)
