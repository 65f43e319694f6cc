"""A user's step: read on symbols as a formula, and run on numbers.

Python and sympy may take another road for a symbol than for a number: `n % 2` is true, and
`gcd(n + 1, 6)` is 1. So a proof is about the formula as it was read. A step that takes n or
several terms is also run on plain integers, and there it must agree with that formula.
"""

import contextlib
import inspect
import itertools
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType
from typing import TypeAlias

import sympy

from exactdice.arith.types import Expression
from exactdice.errors import DiceError
from exactdice.proofs.algebra.balls import ball_of, is_zero_at
from exactdice.proofs.algebra.boundaries import boundary_values
from exactdice.proofs.algebra.branch_detection import call_on_symbols
from exactdice.proofs.algebra.budget import NO_ANSWER, check_time
from exactdice.proofs.algebra.evaluation import value_at
from exactdice.proofs.algebra.expressions import Case, ExpressionLike, as_expression
from exactdice.proofs.algebra.substitution import write_out

# It takes the last k terms, oldest first, and maybe n, and returns the next term.
InductionStep: TypeAlias = Callable[..., ExpressionLike]

# The terms a(n), ..., a(n + k - 1), or the symbols that stand for them in a formula.
Terms: TypeAlias = tuple[Expression, ...]

IN_A_ROW = 260  # the step is compared with its formula at so many first n
_FAR = (2**9, 10**3, 2**10, 2**12, 10**4, 2**16, 10**5, 10**6)
_MOST_CONSTANTS = 12
_MOST_NAMED = 10_000  # values that are looked through for constants
_MOST_FUNCTIONS = 50
_PLAIN_BITS = 40  # Python divides integers in floats, which hold these with room to spare
_FLOAT_ERROR = 1e-6

_POSITIONAL = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


def takes_index(step: InductionStep, order: int) -> bool:
    """Tell whether the step requires n after its `order` terms. A default is never filled."""
    if isinstance(step, sympy.Lambda):  # whose call takes *args
        required = len(step.variables)
        takes_any_more = False
    else:
        try:
            parameters = inspect.signature(step).parameters.values()
        except (TypeError, ValueError):  # some built-in functions have no signature
            return False
        positional = [x for x in parameters if x.kind in _POSITIONAL]
        required = sum(x.default is x.empty for x in positional)
        has_star = any(x.kind is x.VAR_POSITIONAL for x in parameters)
        takes_any_more = has_star and required == len(positional)
        if order == 1 and positional:  # the one term is passed even to a parameter with a default
            required = max(required, 1)
    if required > order + 1 or (required < order and not takes_any_more):
        raise DiceError(_wrong_arity(order, required))
    return required == order + 1


def _wrong_arity(order: int, required: int) -> str:
    wanted = "step must take the term, or the term and n"
    if order > 1:
        wanted = f"first has {order} terms, so step must take {order} terms, or those and n"
    if required == 1:
        return f"{wanted}; it requires 1 argument, and one with a default is never filled"
    if required < order:
        return f"{wanted}; it requires {required} arguments, and one with a default is never filled"
    return f"{wanted}; it requires {required} arguments. For more terms, give first as a tuple"


def with_index(step: InductionStep) -> InductionStep:
    """Return a step that takes n after its terms, for one that takes the terms alone."""
    return lambda *arguments: step(*arguments[:-1])


def read_with_index(
    step: InductionStep, symbols: Terms, n: Expression, first: Terms, start: int
) -> Expression | None:
    """Return step(*symbols, n) as a formula, or None if the step works on numbers only."""
    with contextlib.suppress(*NO_ANSWER, LookupError):
        return as_expression(call_on_symbols(step, *symbols, n))
    # A step that does not work on numbers either has a bug, and the user must see its error.
    try:
        as_expression(step(*first, sympy.Integer(start)))
    except NO_ANSWER:
        as_expression(step(*map(_as_plain_int, first), start))
    return None


def _as_plain_int(term: Expression) -> Expression | int:
    if term.is_Integer and abs(term.p).bit_length() <= _PLAIN_BITS:
        return int(term)
    return term


def run_step(step: InductionStep, terms: Terms, place: int, case: Case) -> Expression | None:
    """Return step(*terms, place) for plain integers, in this case; None if that is not exact."""
    check_time()
    try:
        found = step(*map(_as_plain_int, terms), place)
    except (ArithmeticError, ValueError, LookupError):
        return None
    except (AttributeError, TypeError):  # it may use what only sympy's numbers have
        return _run_exactly(step, terms, place, case)
    if not _has_float(found):
        return value_at(as_expression(found), case)
    # 1 / (n + 1) is a float for an int. The exact value counts only if the float is near it.
    exact = _run_exactly(step, terms, place, case)
    if exact is None or not _is_near(sympy.sympify(found), exact, terms, case):
        return None
    return exact


def _run_exactly(step: InductionStep, terms: Terms, place: int, case: Case) -> Expression | None:
    try:
        return value_at(as_expression(step(*terms, sympy.Integer(place))), case)
    except (*NO_ANSWER, LookupError):
        return None


def _has_float(value: object) -> bool:
    if isinstance(value, sympy.Basic):
        return bool(value.has(sympy.Float))
    return isinstance(value, float | complex)


def _is_near(rounded: Expression, exact: Expression, terms: Terms, case: Case) -> bool:
    fractions = {x: sympy.Rational(x) for x in rounded.atoms(sympy.Float)}
    value = value_at(rounded, {**case, **fractions})
    if value is None:
        return False
    error = ball_of(value - exact)
    scale = ball_of(sympy.Add(*(sympy.Abs(x, evaluate=False) for x in (exact, *terms))))
    if error is None or scale is None:
        return False
    return bool(error.abs_upper() < _FLOAT_ERROR * (1 + scale.abs_upper()))


def compared_places(
    step: InductionStep, values: tuple[Expression, ...], n: Expression, start: int, case: Case
) -> list[int]:
    """Return a long run of n, and those around each boundary, large number and constant."""
    middles = [0, *_FAR, *(start + far for far in _FAR[:4])]
    middles += [int(x) for x in boundary_values(n, values, case) if x.is_Integer]
    constants = sorted({abs(x) for x in constants_named_by(step)}, reverse=True)[:_MOST_CONSTANTS]
    for constant in constants:
        middles += [constant, -constant]
    for one, other in itertools.permutations(constants, 2):
        middles += [one + other, one - other]
    found = set(range(start, start + IN_A_ROW))
    for middle in middles:
        found.update(range(middle - 2, middle + 3))
    return sorted(x for x in found if x >= start)


def constants_named_by(step: object) -> Iterator[int]:
    """Yield the integers that the step names, and those of the user's functions that it names."""
    waiting: list[object] = [step]
    seen: list[object] = []
    for item in itertools.islice(waiting, _MOST_NAMED):  # which grows meanwhile
        if isinstance(item, int | sympy.Integer):
            yield int(item)
        elif isinstance(item, tuple | frozenset | list | set):
            waiting += itertools.islice(item, _MOST_FUNCTIONS)
        elif isinstance(item, dict):
            waiting += itertools.islice(item.items(), _MOST_FUNCTIONS)
        elif inspect.ismethod(item):
            owner = item.__self__
            waiting += [item.__func__, getattr(owner, "__dict__", None), dict(vars(type(owner)))]
        elif isinstance(item, CodeType):
            waiting += item.co_consts
        elif inspect.isfunction(item) and item not in seen and len(seen) < _MOST_FUNCTIONS:
            seen.append(item)
            waiting += _named_by(item)


def _named_by(function: FunctionType) -> list[object]:
    """Return the code of a user's function, and the values that it can reach by name."""
    if function.__globals__.get("__name__", "").startswith("sympy."):
        return []
    named: list[object] = [function.__code__, function.__defaults__]
    named += [function.__globals__.get(name) for name in function.__code__.co_names]
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):  # the cell may still be empty
            named.append(cell.cell_contents)
    return named


def _is_small(rule: Expression, case: Case) -> bool:
    """Nothing bounds the numbers in the user's code, which works out even a branch not taken."""
    for part in rule.atoms(sympy.Pow, sympy.Function):
        try:
            write_out(part, case)
        except NO_ANSWER:
            return False
    return True


def agrees_with_formula(
    step: InductionStep, rule: Expression, n: Expression, terms: Case, place: int, case: Case
) -> bool | None:
    """Tell whether the step gives what its formula does; None if the formula has no value.

    `terms` has a value for each symbol that stands for a term in the formula, oldest first.
    """
    here = {**case, n: sympy.Integer(place)}
    if not _is_small(rule, {**here, **terms}):
        return None
    expected = value_at(rule, {**here, **terms})
    if expected is None:
        return None
    found = run_step(step, tuple(terms.values()), place, here)
    if found is None:
        return False
    return found == expected or is_zero_at(found - expected) is True
