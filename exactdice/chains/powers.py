"""The n-step law v P^n for a symbolic n: a closed form for each node.

By the Cayley-Hamilton theorem, the chance of a node obeys a linear recurrence. With m nodes that
roll, its order is at most m + 1, since all ends share the root 1. So the first 2(m + 1) rolls fix
it. `waiting.closed_form` solves it.

With symbolic weights, the generating function v (I - zP)^-1 comes from the chain in which each roll
kills the play with the chance 1 - z. There it is the mean number of visits.

Under a condition, whose chance from node j is h[j], the chance of node j is multiplied by
h[j] / (v h). That factor is free of n, so the roots are those of the chain without the condition.
"""

from typing import cast

import sympy
from gmpy2 import mpz

from exactdice import limits
from exactdice.arith.convert import to_sympy
from exactdice.arith.lazy import lazy
from exactdice.arith.pade import rational_function
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.rings import INTEGERS
from exactdice.arith.types import Expression, Integer
from exactdice.chains.chain import Chain, mean_visits
from exactdice.chains.duration import check_symbolic_size, killed_model
from exactdice.chains.model import END
from exactdice.chains.n_step import chance_of_condition
from exactdice.chains.paths import PathsToEnds
from exactdice.chains.step_exact import ExactMasses, TransitionRows
from exactdice.linalg import as_integer, nodes_in
from exactdice.waiting.closed_form import general_term
from exactdice.waiting.symbolic_form import check_free, coefficient

_SUBJECT = "a formula for the chances after n rolls"
_ADVICE = "give n a value, or describe the game with fewer states"


def _last_roll(chain: Chain) -> int | None:
    """Return the roll by which every play has ended, if there is one."""
    if chain.recurrent_classes:
        return None
    return PathsToEnds(chain).longest


def _rolling_nodes(chain: Chain) -> int:
    return sum(chain.reached) - len(chain.ends)


def _most_roots(chain: Chain) -> int:
    """Bound the degree of the minimal polynomial of P among the nodes that roll."""
    if chain.recurrent_classes:
        return _rolling_nodes(chain)
    return min(_rolling_nodes(chain), PathsToEnds(chain).recurrence_order)


def _tilt(chain: Chain, node: int) -> Expression:
    """Return h[node] / (v h), which is 1 without a condition."""
    if chain.condition is None:
        return sympy.S.One
    from_node = to_sympy(chain.exact(chance_of_condition, node))
    return from_node / to_sympy(chain.exact(Chain.chance, chain.condition))


class _NumericPowers:
    """The closed forms of a chain whose weights are whole numbers."""

    def __init__(self, chain: Chain, n: Expression) -> None:
        self._chain = chain
        self._n = n
        order = _last_roll(chain)
        if order is None:
            order = _most_roots(chain)
            limits.ORDER.check(order, _SUBJECT, _ADVICE)
        limits.DEGREE.check(order, _SUBJECT, _ADVICE)
        self._count = 2 * (order + 1)
        nodes = nodes_in(chain.reached)
        limits.TERMS.check(self._count * len(nodes), _SUBJECT, _ADVICE)
        self._rows = TransitionRows(INTEGERS, chain.model.row, chain.reached.__getitem__)
        moves = sum(len(self._rows[node]) for node in nodes)
        self._ratio = mpz(as_integer(INTEGERS.lcm(*self._rows.totals.values())))
        digits = limits.digits_in_power(self._ratio, self._count)
        limits.POLYNOMIAL.check(digits * self._count * len(nodes), _SUBJECT, _ADVICE)
        limits.STEPS.check(limits.steps(moves * self._count, digits), _SUBJECT, _ADVICE)

    @lazy
    def _history(self) -> list[tuple[ExactMasses, Integer]]:
        """For each of the first rolls k: the masses, and what brings them over ratio**k."""
        start = self._chain.start_weights
        masses = {node: weight for node, weight in start.items() if self._chain.reached[node]}
        stretch = mpz(1)
        history: list[tuple[ExactMasses, Integer]] = []
        for _ in range(self._count):
            history.append((masses, stretch))
            masses, factor, _ = self._rows.rolled(masses)
            stretch = stretch * (self._ratio // as_integer(factor))
        return history

    def formula(self, node: int) -> Expression:
        """Return the chance of a node that is reached."""
        tilt = cast(sympy.Rational, _tilt(self._chain, node))
        terms = [as_integer(masses.get(node, 0)) * stretch for masses, stretch in self._history]
        top, bottom = rational_function(terms, self._ratio)
        scale = as_integer(sum(self._chain.start_weights.values())) * tilt.q
        sequence = Recurrence([c * tilt.p for c in top], bottom, scale, self._ratio)
        return general_term(sequence, self._n)


class _SymbolicPowers:
    """The closed forms of a chain whose weights are polynomials."""

    def __init__(self, chain: Chain, n: Expression) -> None:
        check_free(n, map(to_sympy, set(chain.model.weights)))
        check_symbolic_size(chain, _rolling_nodes(chain), _last_roll(chain))
        self._chain = chain
        self._n = n
        self._z = sympy.Dummy("z")
        self._killed = Chain(killed_model(chain.model, self._z), chain.start)

    def formula(self, node: int) -> Expression:
        """Return the chance of a node that is reached."""
        if self._chain.model.kinds[node] == END:
            arrivals = to_sympy(self._killed.exact(Chain.chance, frozenset([node])))
            series = arrivals / (1 - self._z)
        else:
            series = to_sympy(self._killed.exact(mean_visits, node))
        return coefficient(series * _tilt(self._chain, node), self._z, self._n)


class Powers:
    """The chance of each node after n rolls. A formula is found when it is first asked for."""

    def __init__(self, chain: Chain, n: Expression) -> None:
        self._reached = chain.reached
        self._known: dict[int, Expression] = {}
        self._method: _NumericPowers | _SymbolicPowers
        if chain.ring is INTEGERS:
            self._method = _NumericPowers(chain, n)
        else:
            self._method = _SymbolicPowers(chain, n)

    def formula(self, node: int) -> Expression:
        """Return the closed form, which holds for every whole n from 0 on."""
        if not self._reached[node]:
            return sympy.S.Zero
        if node not in self._known:
            self._known[node] = self._method.formula(node)
        return self._known[node]
