"""Put values into an expression and write out its short sums, bounding each number first.

This takes the place of sympy's `subs` wherever a symbol becomes a number. It goes from the leaves
up, so the arguments of each part are known before that part is worked out.
"""

import math
from collections.abc import Callable, Sequence

import sympy
from gmpy2 import mpq
from sympy.core.relational import Relational

from exactdice.arith.convert import to_sympy
from exactdice.arith.types import Exact
from exactdice.proofs.algebra.balls import as_number, ball_of, floor_of, is_number, sign_of
from exactdice.proofs.algebra.budget import OutOfReach, check_time
from exactdice.proofs.algebra.sizes import bits_in, check_call, check_expansion

Case = dict[Exact, Exact]
Evaluator = Callable[[Exact], Exact]

_WRITTEN = 300  # terms, up to which a proof writes out a sum
_ALL_TERMS = 6_000  # in one expression, with those of inner sums
_ENCLOSED_BITS = 128  # of the arguments of a function that is enclosed

_CALCULUS = (sympy.Integral, sympy.Derivative, sympy.Limit, sympy.Subs)
_ENCLOSED = (sympy.Pow, sympy.factorial, sympy.gamma, sympy.binomial)
_BY_SIGN = (Relational, sympy.KroneckerDelta, sympy.sign, sympy.Heaviside)
_DECISIONS = (*_BY_SIGN, sympy.floor, sympy.ceiling, sympy.Max, sympy.Min)


def written_out(
    value: Exact,
    case: Case | None = None,
    *,
    longest: int = _WRITTEN,
    evaluate: Evaluator | None = None,
) -> Exact:
    """Put in the case, and write out each sum and product of at most `longest` terms.

    A key of the case is a symbol, or any part that is to be replaced where its symbols are free.
    `evaluate` gives the value of any other sum, and of an integral. Without it, they stay.
    """
    return _Writer(longest).write(value, case or {}, evaluate)


class _Writer:
    def __init__(self, longest: int) -> None:
        self._longest = longest
        self._terms = 0

    def write(self, value: Exact, case: Case, evaluate: Evaluator | None) -> Exact:
        if value in case:
            return case[value]
        if not value.args or isinstance(value, sympy.RootOf):
            return value
        if isinstance(value, sympy.Piecewise):
            return self._piecewise(value, case, evaluate)
        if isinstance(value, sympy.Sum | sympy.Product):
            return self._ranged(value, value.limits, case, evaluate)
        if isinstance(value, _CALCULUS) or hasattr(value, "bound_symbols"):
            return self._binding(value, case, evaluate)
        arguments = [self.write(argument, case, evaluate) for argument in value.args]
        if all(new is old for new, old in zip(arguments, value.args, strict=True)):
            return value
        try:
            return _applied(value.func, arguments)
        except OutOfReach:
            if evaluate is None or not isinstance(value, _ENCLOSED):
                raise
        return _enclosed(value.func, arguments)

    def _piecewise(self, value: Exact, case: Case, evaluate: Evaluator | None) -> Exact:
        """A branch that is not taken is not worked out: it may be undefined, or huge."""
        branches = []
        for branch, condition in value.args:
            holds = self.write(condition, case, evaluate)
            if holds is not sympy.false:
                branches.append((self.write(branch, case, evaluate), holds))
            if holds is sympy.true:
                break
        if not branches:
            return sympy.nan
        return sympy.Piecewise(*branches)

    def _ranged(
        self, value: Exact, limits: Sequence[Exact], case: Case, evaluate: Evaluator | None
    ) -> Exact:
        """Write the term of a sum or product, taken over these limits. The last is outermost."""
        if not limits:
            return self.write(value.function, case, evaluate)
        *inner, (index, low, high) = limits
        low = self.write(low, case, evaluate)
        high = self.write(high, case, evaluate)
        # A key may be a whole series. Here its index is another variable, so it is another series.
        case = {key: x for key, x in case.items() if index not in key.free_symbols}
        count = high - low + 1
        if not count.is_Atom:
            check_expansion(count)
            count = sympy.expand(count)
        is_short = count.is_Integer and abs(count - 1) <= self._longest
        if is_short and self._terms + abs(count) > _ALL_TERMS:
            if evaluate is None:
                raise OutOfReach
            is_short = False  # it may have a closed form
        if is_short:
            self._terms += abs(int(count))
            terms = []
            for j in range(min(0, count), max(0, count)):
                check_time()
                terms.append(self._ranged(value, inner, {**case, index: low + j}, evaluate))
            return _combined(value, terms, is_reversed=bool(count < 0))
        own = index
        if evaluate is not None or any(x.has(index) for x in case.values()):
            own = sympy.Dummy(str(index), integer=True)  # the user's may have untrue assumptions
        term = self._ranged(value, inner, {**case, index: own}, None)
        found = value.func(term, (own, low, high))
        if evaluate is None:
            return found
        return evaluate(found)

    def _binding(self, value: Exact, case: Case, evaluate: Evaluator | None) -> Exact:
        """Only sympy knows which variables an integral or a derivative binds."""
        own = {x: number for x, number in case.items() if x in value.free_symbols}
        for argument in value.args:
            self.write(argument, own, None)  # which refuses if a number would be too large
        found = value.subs(own, simultaneous=True)
        if evaluate is None:
            return found
        return evaluate(found)


def _combined(value: Exact, terms: list[Exact], *, is_reversed: bool) -> Exact:
    """Add or multiply. sympy follows Karr where the limits are the wrong way round."""
    if isinstance(value, sympy.Sum):
        total = _applied(sympy.Add, terms)
        if is_reversed:
            return -total
        return total
    product = _applied(sympy.Mul, terms)
    if is_reversed:
        return 1 / product
    return product


def _applied(function: Exact, arguments: list[Exact]) -> Exact:
    if function is sympy.Pow and arguments[0] == 0 and arguments[1].is_negative:
        return sympy.nan  # sympy would go on with 1/(1/0) = 0
    if issubclass(function, _DECISIONS) and _are_irrational(arguments):
        return _decided(function, arguments)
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


def _enclosed(function: Exact, arguments: list[Exact]) -> Exact:
    """A number that is too long to write out still has a ball, and that may refute a claim."""
    if not all(x.is_Rational and bits_in(x) <= _ENCLOSED_BITS for x in arguments):
        raise OutOfReach
    ball = ball_of(function(*arguments, evaluate=False))
    if ball is None or not ball.is_finite():
        raise OutOfReach
    return as_number(ball)


def _are_irrational(arguments: list[Exact]) -> bool:
    """Tell whether all are real numbers with balls, and some are not plain fractions."""
    if all(x.is_Rational for x in arguments) or not all(map(is_number, arguments)):
        return False
    balls = map(ball_of, arguments)
    return all(ball is not None and ball.imag.is_zero() for ball in balls)


def _decided(function: Exact, arguments: list[Exact]) -> Exact:
    """Compare or round by balls, where sympy would do so by floats."""
    if function is sympy.ceiling:
        return -_decided(sympy.floor, [-arguments[0]])
    if function is sympy.floor:
        whole = floor_of(arguments[0])
        if whole is None:
            raise OutOfReach
        return whole
    if function in (sympy.sign, sympy.Heaviside):
        return function(_sign(arguments[0]), *arguments[1:])
    if issubclass(function, _BY_SIGN):
        return function(_sign(arguments[0] - arguments[1]), 0)
    best = arguments[0]
    for other in arguments[1:]:
        if _sign(other - best) == function(-1, 1):
            best = other
    return best


def _sign(value: Exact) -> int:
    sign = sign_of(value)
    if sign is not None:
        return sign
    check_expansion(value)
    if sympy.expand(value.as_numer_denom()[0]) != 0:
        raise OutOfReach
    return 0
