"""Put values into an expression and write out its short sums, bounding each number first.

This takes the place of sympy's `subs` wherever a symbol becomes a number. It goes from the leaves
up, so the arguments of each part are known before that part is worked out.

Limits that are the wrong way round follow Karr's convention, as in sympy: the sum from a to b is
minus the sum from b + 1 to a - 1, and a product is the reciprocal.
"""

import math
from collections.abc import Callable, Sequence
from typing import TypeAlias

import sympy
from gmpy2 import mpq
from sympy.core.relational import Relational

from exactdice.arith.convert import to_sympy
from exactdice.arith.types import Expression
from exactdice.proofs.algebra.balls import as_number, ball_of, floor_of, is_number, sign_of
from exactdice.proofs.algebra.budget import OutOfReach, check_time
from exactdice.proofs.algebra.expressions import Case
from exactdice.proofs.algebra.sizes import bits_in, check_call, check_expansion

# Gives the value of a sum or an integral that cannot be written out.
_Evaluator: TypeAlias = Callable[[Expression], Expression]

_WRITTEN = 300  # terms, up to which a proof writes out a sum
_ALL_TERMS = 6_000  # in one expression, with those of inner sums
_ENCLOSED_BITS = 128  # of the arguments of a function that is enclosed

_CALCULUS = (sympy.Integral, sympy.Derivative, sympy.Limit, sympy.Subs)
_ENCLOSED = (sympy.Pow, sympy.factorial, sympy.gamma, sympy.binomial)
_BY_SIGN = (Relational, sympy.KroneckerDelta, sympy.sign, sympy.Heaviside)
_DECISIONS = (*_BY_SIGN, sympy.floor, sympy.ceiling, sympy.Max, sympy.Min)


def write_out(
    value: Expression,
    case: Case | None = None,
    *,
    longest: int = _WRITTEN,
    evaluate: _Evaluator | None = None,
) -> Expression:
    """Put in the case, and write out each sum and product of at most `longest` terms.

    A key of the case is a symbol, or any part that is to be replaced where its symbols are free.
    `evaluate` gives the value of any other sum, and of an integral. Without it, they stay.
    """
    return _ExpressionWalk(longest).write(value, case or {}, evaluate)


class _ExpressionWalk:
    """One walk through an expression, which counts the terms that it has written out."""

    def __init__(self, longest: int) -> None:
        self._longest = longest
        self._terms = 0

    def write(self, value: Expression, case: Case, evaluate: _Evaluator | None) -> Expression:
        if value in case:
            return case[value]
        if not value.args or isinstance(value, sympy.RootOf):
            return value
        if isinstance(value, sympy.Piecewise):
            return self._write_piecewise(value, case, evaluate)
        if isinstance(value, sympy.Sum | sympy.Product):
            return self._write_range(value, value.limits, case, evaluate)
        # sympy's other binders, such as Lambda and ConditionSet, share this attribute and no base.
        if isinstance(value, _CALCULUS) or hasattr(value, "bound_symbols"):
            return self._write_binder(value, case, evaluate)
        arguments = [self.write(argument, case, evaluate) for argument in value.args]
        if all(new is old for new, old in zip(arguments, value.args, strict=True)):
            return value
        try:
            return _apply(value.func, arguments)
        except OutOfReach:
            if evaluate is None or not isinstance(value, _ENCLOSED):
                raise
        return _enclose(value.func, arguments)

    def _write_piecewise(
        self, value: Expression, case: Case, evaluate: _Evaluator | None
    ) -> Expression:
        """A branch that is not taken is not worked out: it may be undefined, or huge."""
        branches = []
        for pair in value.args:
            branch, condition = pair.args
            holds = self.write(condition, case, evaluate)
            if holds is not sympy.false:
                branches.append((self.write(branch, case, evaluate), holds))
            if holds is sympy.true:
                break
        if not branches:
            return sympy.nan
        return sympy.Piecewise(*branches)

    def _write_range(
        self,
        value: sympy.Sum | sympy.Product,
        limits: Sequence[Sequence[Expression]],
        case: Case,
        evaluate: _Evaluator | None,
    ) -> Expression:
        """Write the term of a sum or product, taken over these limits. The last is outermost."""
        if not limits:
            return self.write(value.function, case, evaluate)
        *inner, (index, low, high) = limits
        low = self.write(low, case, evaluate)
        high = self.write(high, case, evaluate)
        # A key may be a whole series. Here its index is another variable, so it is another series.
        case = {key: x for key, x in case.items() if index not in key.free_symbols}
        count = self._take_terms(high - low + 1, can_evaluate=evaluate is not None)
        if count is not None:
            terms = []
            for j in range(min(0, count), max(0, count)):
                check_time()
                terms.append(self._write_range(value, inner, {**case, index: low + j}, evaluate))
            return _combine(value, terms, is_reversed=count < 0)
        new_index = index
        if evaluate is not None or any(x.has(index) for x in case.values()):
            # The user's index may have untrue assumptions, or be free in a value of the case.
            new_index = sympy.Dummy(str(index), integer=True)
        term = self._write_range(value, inner, {**case, index: new_index}, None)
        found: Expression = value.func(term, (new_index, low, high))
        if evaluate is None:
            return found
        return evaluate(found)

    def _take_terms(self, count: Expression, *, can_evaluate: bool) -> int | None:
        """Return the number of terms, if so many are to be written out, and count them."""
        if not count.is_Atom:
            check_expansion(count)
            count = sympy.expand(count)
        if not count.is_Integer or abs(count - 1) > self._longest:
            return None
        if self._terms + abs(count) > _ALL_TERMS:
            if not can_evaluate:
                raise OutOfReach
            return None  # it may have a closed form
        self._terms += abs(int(count))
        return int(count)

    def _write_binder(
        self, value: Expression, case: Case, evaluate: _Evaluator | None
    ) -> Expression:
        """Only sympy knows which variables an integral or a derivative binds."""
        free = {x: number for x, number in case.items() if x in value.free_symbols}
        for argument in value.args:
            self.write(argument, free, None)  # which refuses if a number would be too large
        found = value.subs(free, simultaneous=True)
        if evaluate is None:
            return found
        return evaluate(found)


def _combine(value: Expression, terms: list[Expression], *, is_reversed: bool) -> Expression:
    """Add the terms of a sum, or multiply those of a product."""
    if isinstance(value, sympy.Sum):
        total = _apply(sympy.Add, terms)
        if is_reversed:
            return -total
        return total
    product = _apply(sympy.Mul, terms)
    if is_reversed:
        return 1 / product
    return product


def _apply(function: type[Expression], arguments: list[Expression]) -> Expression:
    """Return function(*arguments), or raise OutOfReach if that is too large or not certain."""
    if function is sympy.Pow and arguments[0] == 0 and arguments[1].is_negative:
        return sympy.nan  # sympy would go on with 1/(1/0) = 0
    if issubclass(function, _DECISIONS) and _are_irrational(arguments):
        return _decide(function, arguments)
    check_call(function, arguments)
    if all(x.is_Rational for x in arguments):
        # Most of the time goes into arithmetic, at which sympy is far slower than GMP.
        numbers = [mpq(x.p, x.q) for x in arguments]
        if function is sympy.Add:
            return to_sympy(sum(numbers))
        if function is sympy.Mul:
            return to_sympy(math.prod(numbers))
        if function is sympy.Pow and arguments[1].is_Integer and abs(numbers[0]) not in (0, 1):
            return to_sympy(numbers[0] ** arguments[1].p)
    return function(*arguments)


def _enclose(function: Callable[..., Expression], arguments: list[Expression]) -> Expression:
    """A number that is too long to write out still has a ball, and that may refute a claim."""
    if not all(x.is_Rational and bits_in(x) <= _ENCLOSED_BITS for x in arguments):
        raise OutOfReach
    ball = ball_of(function(*arguments, evaluate=False))
    if ball is None or not ball.is_finite():
        raise OutOfReach
    return as_number(ball)


def _are_irrational(arguments: list[Expression]) -> bool:
    """Tell whether all are real numbers with balls, and some are not plain fractions."""
    if all(x.is_Rational for x in arguments) or not all(map(is_number, arguments)):
        return False
    balls = map(ball_of, arguments)
    return all(ball is not None and ball.imag.is_zero() for ball in balls)


def _decide(function: type[Expression], arguments: list[Expression]) -> Expression:
    """Compare or round by balls, where sympy would do so by floats."""
    if function is sympy.ceiling:
        return -_certain_floor(-arguments[0])
    if function is sympy.floor:
        return _certain_floor(arguments[0])
    if function in (sympy.sign, sympy.Heaviside):
        return function(_certain_sign(arguments[0]), *arguments[1:])
    if issubclass(function, _BY_SIGN):
        return function(_certain_sign(arguments[0] - arguments[1]), 0)
    better = function(-1, 1)  # 1 for Max, and -1 for Min
    best = arguments[0]
    for other in arguments[1:]:
        if _certain_sign(other - best) == better:
            best = other
    return best


def _certain_floor(value: Expression) -> Expression:
    whole = floor_of(value)
    if whole is None:
        raise OutOfReach
    return whole


def _certain_sign(value: Expression) -> int:
    sign = sign_of(value)
    if sign is not None:
        return sign
    # No ball shows that a number is 0, but algebra may.
    check_expansion(value)
    numerator, _ = value.as_numer_denom()
    if sympy.expand(numerator) != 0:
        raise OutOfReach
    return 0
