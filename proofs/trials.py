"""Try a claim on many values. A counterexample is certain; agreement is only evidence."""

import itertools
from collections.abc import Callable, Iterator
from functools import reduce
from operator import add, mul

import sympy
from exactdice.proofs.expanding import geometric_terms, written_out
from flint import acb, arb

from exactdice.arith.convert import Exact, to_ball
from exactdice.arith.precision import is_below, precision

Case = dict[Exact, Exact]

_USUAL = [
    "0",
    "1",
    "2",
    "3",
    "-1",
    "1/2",
    "5",
    "-2",
    "4",
    "7/3",
    "-1/3",
    "6",
    "11",
    "-7/2",
    "12",
    "I",
    "1+I",
    "-1+2*I",
    "1/4-I/3",
    "-3",
    "100",
    "-10",
    "10/3+4*I",
]
_WHOLE = 60  # each whole number up to here is tried
_LARGE = (101, 1000, 10**6, -1000)
_FUNCTIONS = "exp log sin cos tan cot sec csc sinh cosh tanh coth gamma erf zeta".split()  # noqa: SIM905
_ARCS = {"atan": None, "asinh": None, "asin": 1, "acos": 1, "atanh": 1}  # real up to this size
_CONSTANTS: dict[Exact, Callable[[], acb]] = {
    sympy.pi: acb.pi,
    sympy.E: lambda: acb(1).exp(),
    sympy.I: lambda: acb(0, 1),
    sympy.GoldenRatio: lambda: (1 + acb(5).sqrt()) / 2,
    sympy.EulerGamma: lambda: acb(arb.const_euler()),
    sympy.Catalan: lambda: acb(arb.const_catalan()),
}


def _special(symbol: Exact, values: tuple[Exact, ...]) -> list[Exact]:
    """Return the places where a denominator, a range or a branch changes, and their neighbours."""
    places = set()
    for part in itertools.chain.from_iterable(map(sympy.preorder_traversal, values)):
        if isinstance(part, sympy.core.relational.Relational):
            arguments = [part.lhs - part.rhs]
        elif isinstance(part, sympy.Function | sympy.Max | sympy.Min) or part.is_Pow:
            own = [x for x in part.args if isinstance(x, sympy.Expr)]
            arguments = [
                *own,
                *(x - 1 for x in own),
                *(a - b for a, b in itertools.combinations(own, 2)),
            ]
        else:
            continue
        for argument in arguments:
            if (
                argument.free_symbols == {symbol}
                and argument.is_polynomial(symbol)
                and sympy.degree(argument) <= 20
            ):
                places |= {x for x in sympy.Poly(argument).ground_roots() if x.is_Rational}
    return sorted(
        {
            x
            for root in places
            for near in (root, sympy.floor(root))
            for x in (near - 1, near, near + 1)
        },
        key=abs,
    )[:60]


def cases(*values: Exact) -> Iterator[Case]:
    """Yield values for the symbols within their assumptions, simplest first."""
    symbols = sorted(set().union(*(value.free_symbols for value in values)), key=str)
    usual = [sympy.sympify(text) for text in _USUAL]
    few, many = [], []
    for symbol in symbols:
        more = [
            *usual,
            *_special(symbol, values),
            *map(sympy.Integer, [*range(_WHOLE + 1), *_LARGE, *range(-12, 0)]),
        ]
        many.append(
            [
                x
                for x in dict.fromkeys([*more, sympy.sqrt(2), -sympy.pi])
                if sympy.check_assumptions(x, symbol)
            ]
        )
        few.append([x for x in many[-1] if x in usual] or many[-1][:5])
    if not all(many):
        return
    corner = itertools.islice(itertools.product(*(each[:3] for each in few)), 30)
    # Strides give each symbol a different value, and then each goes through all of its own.
    strides = (
        tuple(each[(k + j * (1 + k // len(each))) % len(each)] for j, each in enumerate(few))
        for k in range(60)
    )
    equal = (tuple(x if x in each else each[0] for each in many) for x in usual)
    sweeps = (
        tuple(x if j == place else each[(k + j) % len(each)] for j, each in enumerate(few))
        for place, own in enumerate(many)
        for k, x in enumerate(own)
    )
    for point in dict.fromkeys([*corner, *equal, *strides, *sweeps]):
        yield dict(zip(symbols, point, strict=True))


def _ball(value: Exact) -> acb:
    """Return a ball around a number, on sympy's branches. Raise ValueError if it is unknown."""
    name = type(value).__name__
    if value.is_Rational:
        return acb(to_ball(value))
    if value in _CONSTANTS:
        return _CONSTANTS[value]()
    if (
        not value.args
        or getattr(sympy, name, None) is not type(value)
        or isinstance(value, sympy.Sum)
    ):
        raise ValueError(name)
    x, *others = parts = list(map(_ball, value.args))
    if value.is_Add or value.is_Mul:
        return reduce(add if value.is_Add else mul, parts)
    if value.is_Pow:
        return x ** (int(value.exp) if value.exp.is_Integer else others[0])
    if name == "binomial":
        return (x + 1).gamma() * (others[0] + 1).rgamma() * (x - others[0] + 1).rgamma()
    if name in ("Abs", "re", "im", "factorial"):
        return {
            "Abs": acb(abs(x)),
            "re": acb(x.real),
            "im": acb(x.imag),
            "factorial": (x + 1).gamma(),
        }[name]
    is_off_cut = not (x.real.contains(0) or x.imag.contains(0))
    is_plain = name in _ARCS and (
        is_off_cut or (x.imag.is_zero() and (_ARCS[name] is None or abs(x) < 1))
    )
    if others or not (name in _FUNCTIONS or is_plain):
        raise ValueError(name)
    result: acb = getattr(x, name)()
    return result


def is_zero_at(value: Exact) -> bool | None:
    """Tell whether a number is 0 to 60 digits, or surely is not; None if it cannot be told."""
    if value.is_Rational:
        return bool(value == 0)
    for bits in (400, 4000):
        with precision(bits):
            try:
                ball = _ball(value)
            except (ValueError, TypeError, AttributeError, ZeroDivisionError):
                return None
            if ball.is_finite() and not ball.contains(0):
                return False
            if is_below(abs(ball), -bits // 2):
                return True
    return None


def is_below_one(ratio: Exact) -> bool | None:
    """Tell whether a number is below 1 in size."""
    gap = sympy.expand(1 - ratio * sympy.conjugate(ratio))
    if gap.is_Rational:
        return bool(gap > 0)
    with precision(400):
        try:
            size = abs(_ball(ratio))
        except (ValueError, TypeError, AttributeError):
            return None
        return True if size < 1 else False if size > 1 else None


def value_at(value: Exact, case: Case) -> Exact | None:
    """Return the value in one case, with sums written out; None if undefined or too long."""
    if any(abs(x) > 200 for x in case.values() if x.is_real) and value.has(
        sympy.Sum,
        sympy.Product,
        sympy.binomial,
        sympy.factorial,
        sympy.gamma,
        sympy.harmonic,
        sympy.fibonacci,
        sympy.lucas,
    ):
        return None
    if any(part.exp.free_symbols for part in value.atoms(sympy.Pow)) and any(
        abs(x) > 2000 for x in case.values() if x.is_real
    ):
        return None
    endless = (series for series in value.atoms(sympy.Sum) if series.has(sympy.oo))
    if any(x.base.subs(case) == 0 for series in endless for x in series.atoms(sympy.Pow)):
        return None  # sympy takes 0**k for 0 there, also where k is 0
    try:
        found = written_out(
            value.subs(case, simultaneous=True) if len(case) > 1 else value.subs(case)
        )
        for series in found.atoms(sympy.Sum):
            ratios = [ratio for _, ratio, _ in geometric_terms(series) or ()]
            if any(is_below_one(ratio) is not True for ratio in ratios):
                return None
        if found.has(sympy.Sum, sympy.Product, sympy.Integral, sympy.Derivative, sympy.Limit):
            found = found.doit()  # sympy's word is evidence, and so is good for "checked"
    except (ArithmeticError, ValueError, TypeError, NotImplementedError, AttributeError):
        return None
    return (
        None if found.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo, sympy.AccumBounds) else found
    )


def holds_at(left: Exact, right: Exact, case: Case) -> bool | None:
    """Tell whether both sides agree in one case; None if that cannot be told."""
    sides = [value_at(side, case) for side in (left, right)]
    return None if sides[0] is None or sides[1] is None else is_zero_at(sides[0] - sides[1])
