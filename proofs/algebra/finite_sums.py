"""Proofs about finite sums: by induction on the limit, and by Zeilberger's certificate.

Each certificate is found by linear algebra, which is not trusted, and then checked in the normal
form, with the ends of the range and every pole taken apart.
"""

import itertools
from collections.abc import Iterator

import sympy
from sympy.polys.matrices import DomainMatrix

from exactdice.arith.types import Exact
from exactdice.proofs.algebra.budget import check_time
from exactdice.proofs.algebra.expressions import slope_of, split_shift
from exactdice.proofs.algebra.normal_form import is_zero, normal_form
from exactdice.proofs.algebra.proof import Proof
from exactdice.proofs.algebra.signs import is_nonzero, is_positive, singular_parts
from exactdice.proofs.algebra.sizes import check_elimination, check_expansion, check_factoring
from exactdice.proofs.algebra.special_functions import as_gammas
from exactdice.proofs.algebra.substitution import write_out

_ORDERS, _DEGREES = (1, 2), 6
_FIRST_VALUES = 80


def proves_sum(difference: Exact, proof: Proof) -> bool:
    """Show that an expression with finite sums is 0, by induction on their upper limit."""
    sums = sorted(difference.atoms(sympy.Sum), key=str)
    limits = set().union(*(part.limits[-1][2].free_symbols for part in sums))
    if len(limits) != 1 or any(
        len(s.limits) > 1 or not s.limits[0][1].is_Integer or s.function.has(sympy.Sum)
        for s in sums
    ):
        return False
    if not _is_linear(difference):
        return False
    [n] = limits
    if not n.is_integer or not all(_is_rising(part.limits[0][2], n) for part in sums):
        return False
    # The induction runs from the least value, and also downwards if there is none.
    first = 1 if n.is_positive else 0
    if not any(part.function.has(n) and part.limits[0][0] != n for part in sums):
        return _by_differences(difference, sums, n, first, proof)
    return (
        len(sums) == 1
        and bool(n.is_nonnegative)
        and _by_recurrence(difference, sums[0], n, first, proof)
    )


def _is_linear(value: Exact) -> bool:
    """Tell whether the sums are only added up, and multiplied by what has no sum.

    The proofs take the factor of each sum by a derivative, which misses a sum in a condition.
    """
    if isinstance(value, sympy.Sum):
        return True
    with_sums = [argument for argument in value.args if argument.has(sympy.Sum)]
    if value.is_Add or (value.is_Mul and len(with_sums) == 1):
        return all(map(_is_linear, with_sums))
    return not with_sums


def _is_rising(limit: Exact, n: Exact) -> bool:
    slope = slope_of(limit, n)
    if slope is None:
        return False
    return bool(slope.is_Integer and 0 < slope < 20 and sympy.expand(limit - slope * n).is_Integer)


def _counter(n: Exact, first: int) -> tuple[Exact, Exact]:
    """Return a symbol, and the values that n may take in terms of it."""
    own = sympy.Dummy(str(n), integer=True, **({"nonnegative": True} if n.is_nonnegative else {}))
    return own, own + first


def _by_differences(
    difference: Exact, sums: list[Exact], n: Exact, first: int, proof: Proof
) -> bool:
    """Each sum gains its last terms from n to n + 1. What is left must stay 0."""
    names = {part: sympy.Dummy() for part in sums}
    plain, (m, value) = difference.xreplace(names), _counter(n, first)
    rest = plain.subs(dict.fromkeys(names.values(), 0))
    factors = [sympy.diff(plain, name) for name in names.values()]
    scale = factors[0] if factors[0].has(n) else sympy.S.One
    for factor in factors:
        check_factoring(factor / scale)
    factors = [sympy.cancel(factor / scale) for factor in factors]
    now = (rest / scale).subs(n, value)
    gained = sympy.S.Zero
    for part, factor in zip(sums, factors, strict=True):
        index, _, high = part.limits[0]
        last = high.subs(n, value)
        gained += factor * sum(
            part.function.subs(index, last + j + 1) for j in range(sympy.diff(high, n))
        )
    start = write_out(difference, {n: sympy.Integer(first)})
    if (
        any(f.has(n) for f in factors)
        or singular_parts(now, [m])
        or singular_parts(gained, [m])
        or not is_nonzero(scale.subs(n, value))
    ):
        return False
    if start.has(sympy.Sum) or not (is_zero(start) and is_zero(gained + now.subs(m, m + 1) - now)):
        return False
    proof.fact(f"It holds for {n} = {first}.", True)
    shown = {m: n - first}
    proof.show(
        f"From {n} to {n} + 1, both sides gain the same:",
        gained.subs(shown),
        "=",
        (now - now.subs(m, m + 1)).subs(shown),
    )
    proof.fact(f"No term has a pole, so by induction it holds for every {n}.", True)
    return True


def _generic_symbols(difference: Exact, bound: set[Exact]) -> set[Exact]:
    """Return the symbols of which, for each n, both sides are rational functions."""
    generic = set(difference.free_symbols) - bound
    for part in sympy.preorder_traversal(difference):
        if part.is_Pow:
            generic -= part.exp.free_symbols if part.exp.is_integer else part.free_symbols
        elif isinstance(part, sympy.binomial):
            generic -= part.args[1].free_symbols if part.args[1].is_integer else part.free_symbols
        elif not (part.is_Atom or part.is_Add or part.is_Mul or isinstance(part, sympy.Tuple)):
            generic -= part.free_symbols
    return generic


def _by_recurrence(difference: Exact, total: Exact, n: Exact, first: int, proof: Proof) -> bool:
    """Find a recurrence in n for the sum, and show that the other side obeys it too."""
    name = sympy.Dummy()
    plain = difference.xreplace({total: name})
    if not is_nonzero(factor := sympy.diff(plain, name)):
        return False
    claimed, (index, low, high) = -plain.subs(name, 0) / factor, total.limits[0]
    k = sympy.Dummy("k", integer=True)
    term = total.function.subs(index, k)
    generic = _generic_symbols(sympy.Tuple(term, claimed), {n, k})
    # A generic symbol stands for a number that no whole number or short formula hits.
    free = {x: sympy.Dummy(str(x)) for x in generic}
    term, claimed, generic = term.subs(free), claimed.subs(free), set(free.values())
    for order, start in itertools.product(_ORDERS, range(first, first + 4)):
        check_time()
        m, value = _counter(n, start)
        last = high.subs(n, value)
        rows = [term.subs(n, value + j) for j in range(order + 1)]
        if not is_positive(last + 2 - low):
            continue
        for weights, certificate in _certificates(rows, k, (low, last + 1), generic):
            beyond = (
                weight * row.subs(k, place)
                for j, (weight, row) in enumerate(zip(weights, rows, strict=True))
                for place in (last + 1 + i for i in range(j * sympy.diff(high, n)))
            )
            outcome = certificate.subs(k, last + 1) - write_out(certificate, {k: low})
            outcome += sympy.Add(*beyond)
            theirs = sympy.Add(*(w * claimed.subs(n, value + j) for j, w in enumerate(weights)))
            risky = [
                x
                for x in singular_parts(outcome - theirs, [m])
                if not (x.args[0].free_symbols & generic)
            ]
            roots = _whole_roots(weights[-1], m, generic)
            if risky or roots is None or not is_zero(outcome - theirs, generic):
                continue
            count = start + max(roots, default=-1) + order + 1
            starts = (write_out(difference, {n: j}) for j in sympy.Range(first, count))
            if count > _FIRST_VALUES or not all(
                not x.has(sympy.Sum) and is_zero(x) for x in starts
            ):
                return False
            names = {
                m: n - start,
                k: sympy.Symbol(str(index)),
                **{new: old for old, new in free.items()},
            }
            shown = [sympy.factor(w.subs(names)) for w in weights]
            proof.show(
                f"Call the term F({n}, {index}). With the weights "
                f"{shown}, F({n}, {index}), F({n} + 1, {index}), ... "
                f"add up to G({index} + 1) - G({index}), where G has no pole in the range and is",
                certificate.subs(names),
                "",
                certificate.subs(names),
            )
            proof.fact(
                "So the sum telescopes to a recurrence, which the other side obeys too.", True
            )
            proof.fact(
                f"They agree for {n} from {first} to {count - 1}, "
                "and the recurrence fixes all later values.",
                True,
            )
            return True
    return False


def _whole_roots(weight: Exact, m: Exact, generic: set[Exact]) -> list[int] | None:
    """Return the whole m >= 0 at which a polynomial is 0; None if they depend on other symbols."""
    roots = []
    if sympy.expand(weight) == 0:
        return None
    check_factoring(weight)
    for factor, _ in sympy.factor_list(weight)[1]:
        if factor.free_symbols == {m}:
            roots += [int(x) for x in sympy.Poly(factor).ground_roots() if x.is_Integer and x >= 0]
        elif not (factor.free_symbols & generic or is_nonzero(factor)):
            return None
    return roots


def _certificates(
    rows: list[Exact], k: Exact, ends: tuple[Exact, Exact], generic: set[Exact]
) -> Iterator[tuple[list[Exact], Exact]]:
    """Yield (weights, G) with the weighted rows adding up to G(k + 1) - G(k) on the whole range.

    Every row is a polynomial times one base B, which has the lowest of each gamma function above
    the line and the highest below it. If v(k) B(k + 1) = u(k) B(k), then G = x(k) v(k - 1) B(k).
    """
    # Every top of a binomial is checked on the range below, so all may become gamma functions.
    rows = [as_gammas(row, set().union(*(r.free_symbols for r in rows))) for row in rows]
    if (base := _base(rows, k)) is None:
        return
    for part in sympy.Mul.make_args(base):
        function, exponent = part.as_base_exp()
        if isinstance(function, sympy.gamma):
            is_fine = exponent < 0 or all(
                is_positive(function.args[0].subs(k, end)) for end in ends
            )
        else:
            is_fine = is_nonzero(function)
        argument = function.args[0] if isinstance(function, sympy.gamma) else function
        if not (is_fine or argument.free_symbols & generic):
            return
    ratios = []
    for row in (base.subs(k, k + 1), *rows):
        ratio = normal_form(row / base)[0]
        check_factoring(ratio)
        ratios.append(sympy.cancel(ratio))
    if any(not x.free_symbols <= set().union(*(r.free_symbols for r in rows)) for x in ratios):
        return
    up, down = ratios[0].as_numer_denom()
    if any(x.as_numer_denom()[1].free_symbols - generic for x in ratios[1:]):
        return
    for degree in range(-1, _DEGREES):
        check_time()
        columns = [
            *ratios[1:],
            *(down.subs(k, k - 1) * k**d - up * (k + 1) ** d for d in range(degree + 1)),
        ]
        check_expansion(sympy.Tuple(*columns))
        polynomials = [sympy.Poly(column, k) for column in columns]
        height = max(p.degree() for p in polynomials if not p.is_zero) + 1
        matrix = sympy.Matrix(
            [[p.coeff_monomial(k**d) for p in polynomials] for d in range(height)]
        )
        check_elimination(matrix)
        for solution in (
            DomainMatrix.from_Matrix(matrix).to_field().nullspace().to_Matrix().tolist()
        ):
            for entry in solution:
                check_factoring(entry)
            scale = sympy.lcm_list([sympy.cancel(x).as_numer_denom()[1] for x in solution])
            whole = [sympy.factor(x * scale) for x in solution]
            weights, x = whole[: len(rows)], sum(c * k**d for d, c in enumerate(whole[len(rows) :]))
            certificate = sympy.factor(x * down.subs(k, k - 1)) * base
            weighted = sympy.Add(*(w * row for w, row in zip(weights, rows, strict=True)))
            if weights[-1] != 0 and is_zero(
                weighted - certificate.subs(k, k + 1) + certificate, generic
            ):
                yield weights, certificate
                return


def _base(rows: list[Exact], k: Exact) -> Exact | None:
    """Return a product of gamma functions and powers of which each row is a polynomial multiple."""
    found: list[dict[tuple[Exact, bool], list[int]]] = []
    powers = sympy.S.One
    for row in rows:
        check_factoring(row)
        found.append({})
        for factor in sympy.Mul.make_args(row):
            part, exponent = factor.as_base_exp()
            if isinstance(part, sympy.gamma) and exponent.is_Integer:
                gammas = [(part.args[0], int(exponent))]
            elif factor.is_polynomial():
                continue
            elif exponent.is_Integer and part.is_polynomial() and sympy.diff(part, k) in (0, 1):
                gammas = [
                    (part + 1, int(exponent)),
                    (part, -int(exponent)),
                ]  # x is gamma(x + 1)/gamma(x)
            elif part.is_rational_function() and not part.has(k) and exponent.is_integer:
                powers *= factor if row is rows[0] else 1
                continue
            else:
                return None
            for argument, count in gammas:
                slope = slope_of(argument, k)
                if slope is None or not slope.is_Integer:
                    return None
                rest, shift = split_shift(argument)
                found[-1].setdefault((rest, count > 0), []).extend([shift] * abs(count))
    if any(
        {key: len(x) for key, x in own.items()} != {key: len(x) for key, x in found[0].items()}
        for own in found
    ):
        return None
    for rest, is_above in found[0]:
        for shifts in zip(*(sorted(own[rest, is_above]) for own in found), strict=True):
            powers *= (
                sympy.gamma(rest + min(shifts)) if is_above else 1 / sympy.gamma(rest + max(shifts))
            )
    return powers
