"""Prove that S(n), the sum of F(n, k) over k, equals R(n), by Zeilberger's method.

`creative_telescoping` finds weights w0(n), ..., wd(n) and a certificate G(n, k) with

    w0 F(n, k) + ... + wd F(n + d, k) = G(n, k + 1) - G(n, k).

Summed over the range of k for n, the right side telescopes. The sums for n + 1, ..., n + d have a
few more terms, which are added singly. That gives w0 S(n) + ... + wd S(n + d) without any sum. If
R obeys the same recurrence, and agrees with S until wd has no more roots, then S = R for all n.
The method is that of Petkovsek, Wilf and Zeilberger's book "A = B".

A symbol is generic if, for each n, both sides are rational functions of it. Two such functions that
agree for most values are the same, so a generic symbol may be taken to avoid every pole.
"""

import itertools

import sympy

from exactdice.arith.types import Expression
from exactdice.proofs.algebra.budget import check_time
from exactdice.proofs.algebra.creative_telescoping import Telescoper, find_telescoper
from exactdice.proofs.algebra.expressions import symbols_in
from exactdice.proofs.algebra.normal_form import is_zero
from exactdice.proofs.algebra.proof import Proof
from exactdice.proofs.algebra.signs import is_nonzero, is_positive, singular_parts
from exactdice.proofs.algebra.sizes import check_factoring
from exactdice.proofs.algebra.substitution import write_out

_ORDERS = (1, 2)
_STARTS = 4  # a recurrence may hold only from one of the next few n on
_FIRST_VALUES = 80  # up to this n, single values are compared


def prove_by_recurrence(
    difference: Expression, total: Expression, n: Expression, first: int, proof: Proof
) -> bool:
    """Tell whether an expression that is linear in one sum is shown to be 0 for n >= first."""
    unknown = sympy.Dummy()
    linear = difference.xreplace({total: unknown})
    factor = sympy.diff(linear, unknown)
    if not is_nonzero(factor) or singular_parts(factor, [n]):  # 1/gamma(n) is 0 at a pole
        return False
    claim = _SumClaim(total, -linear.subs(unknown, 0) / factor, n)
    for order, start in itertools.product(_ORDERS, range(first, first + _STARTS)):
        check_time()
        telescoper = claim.shared_recurrence(order, start)
        if telescoper is None:
            continue
        roots = claim.whole_roots(telescoper.weights[-1])
        if roots is None:
            continue
        # At a root of its last weight, the recurrence does not give the next value.
        last = start + max(roots, default=-1) + order
        if last >= _FIRST_VALUES or not _is_zero_from(difference, n, first, last):
            return False
        claim.show(telescoper, start, proof)
        proof.fact("So the sum telescopes to a recurrence, which the other side obeys too.", True)
        proof.fact(
            f"They agree for {n} from {first} to {last}, "
            "and the recurrence fixes all later values.",
            True,
        )
        return True
    return False


def _is_zero_from(difference: Expression, n: Expression, first: int, last: int) -> bool:
    for place in range(first, last + 1):
        value = write_out(difference, {n: sympy.Integer(place)})
        if value.has(sympy.Sum) or not is_zero(value):
            return False
    return True


class _SumClaim:
    """The claim that a sum equals `claimed`. In its recurrences, n is start + m with m >= 0."""

    def __init__(self, total: Expression, claimed: Expression, n: Expression) -> None:
        self._n = n
        self._index, self._low, self._high = total.limits[0]
        self._k = sympy.Dummy("k", integer=True)
        self._m = sympy.Dummy(str(n), integer=True, nonnegative=True)
        term = total.function.subs(self._index, self._k)
        # Each generic symbol gets a stand-in without assumptions, which is no whole number.
        symbols = _rational_symbols(term, claimed) - {n, self._k}
        self._stand_ins = {symbol: sympy.Dummy(str(symbol)) for symbol in symbols}
        self._generic: set[Expression] = set(self._stand_ins.values())
        self._term: Expression = term.subs(self._stand_ins)
        self._claimed = claimed.subs(self._stand_ins)

    def shared_recurrence(self, order: int, start: int) -> Telescoper | None:
        """Return a recurrence of this order that both sides obey for n >= start, or None."""
        n = self._n
        value = start + self._m
        last = self._high.subs(n, value)
        if not is_positive(last + 2 - self._low):  # the range would be the wrong way round
            return None
        terms = [self._term.subs(n, value + j) for j in range(order + 1)]
        telescoper = find_telescoper(terms, self._k, (self._low, last + 1), self._generic)
        if telescoper is None:
            return None
        weighted_claims = []
        for j, weight in enumerate(telescoper.weights):
            weighted_claims.append(weight * self._claimed.subs(n, value + j))
        gap = self._weighted_sums(telescoper, terms, last) - sympy.Add(*weighted_claims)
        for part in singular_parts(gap, [self._m]):
            if part.args[0].free_symbols.isdisjoint(self._generic):
                return None
        if not is_zero(gap, self._generic):
            return None
        return telescoper

    def _weighted_sums(
        self, telescoper: Telescoper, terms: list[Expression], last: Expression
    ) -> Expression:
        """Return w0 S(n) + ... + wd S(n + d), where S(n) ends at k = last."""
        k = self._k
        weights, certificate = telescoper
        telescoped = certificate.subs(k, last + 1) - write_out(certificate, {k: self._low})
        slope = int(sympy.diff(self._high, self._n))
        beyond = []
        for j, (weight, term) in enumerate(zip(weights, terms, strict=True)):
            for extra in range(j * slope):
                beyond.append(weight * term.subs(k, last + 1 + extra))
        return telescoped + sympy.Add(*beyond)

    def whole_roots(self, weight: Expression) -> list[int] | None:
        """Return the whole m >= 0 at which a weight is 0; None if they depend on other symbols."""
        if sympy.expand(weight) == 0:
            return None
        check_factoring(weight)
        roots = []
        _, factors = sympy.factor_list(weight)
        for factor, _ in factors:
            if factor.free_symbols == {self._m}:
                for root in sympy.Poly(factor).ground_roots():
                    if root.is_Integer and root >= 0:
                        roots.append(int(root))
            elif factor.free_symbols.isdisjoint(self._generic) and not is_nonzero(factor):
                return None
        return roots

    def show(self, telescoper: Telescoper, start: int, proof: Proof) -> None:
        """Add the step with the weights and the certificate, in the user's symbols."""
        n = self._n
        index = self._index
        names: dict[Expression, Expression] = {
            self._m: n - start,
            self._k: sympy.Symbol(str(index)),
        }
        for symbol, stand_in in self._stand_ins.items():
            names[stand_in] = symbol
        weights = [sympy.factor(weight.subs(names)) for weight in telescoper.weights]
        certificate = telescoper.certificate.subs(names)
        proof.show(
            f"Call the term F({n}, {index}). With the weights "
            f"{weights}, F({n}, {index}), F({n} + 1, {index}), ... "
            f"add up to G({index} + 1) - G({index}), where G has no pole in the range and is",
            certificate,
            "",
            certificate,
        )


def _rational_symbols(*values: Expression) -> set[Expression]:
    """Return the symbols of which the values are rational functions, once the others are fixed."""
    symbols = symbols_in(*values)
    for part in sympy.preorder_traversal(sympy.Tuple(*values)):
        if part.is_Atom or part.is_Add or part.is_Mul or isinstance(part, sympy.Tuple):
            continue
        # With a whole j, both x**j and binomial(x, j) are rational in x.
        if (part.is_Pow or isinstance(part, sympy.binomial)) and part.args[1].is_integer:
            symbols -= part.args[1].free_symbols
        else:
            symbols -= part.free_symbols
    return symbols
