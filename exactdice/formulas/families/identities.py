"""Decide that a formula is defined, or is 0, at all whole points that meet some conditions.

The formulas are rational in the symbols, in harmonic numbers of linear forms, and in powers whose
exponents are linear forms. Two rules bring them to a normal form:

    harmonic(x + c) = harmonic(x) + 1/(x + 1) + ... + 1/(x + c)      for x >= 0 and c >= 0
    (u v)**(a s + b n + c) = (u**s)**a (u**n)**b (v**s)**a (v**n)**b (u v)**c      for u v != 0

What is left of those functions is taken as new symbols. If the rational function in all symbols is
0, so is the formula, wherever it is defined. A "no" from here means only "not shown".
"""

import sympy

from exactdice.arith.types import Expression
from exactdice.formulas.families.inequalities import (
    Conditions,
    equalities,
    implies,
    is_empty,
    linear_terms,
    tightened,
)
from exactdice.proofs.algebra.budget import check_time

_THIN = 8  # a region that is narrower than this in some direction is taken slice by slice
_LONGEST_SHIFT = 200  # between the arguments of two harmonic numbers
_LARGEST_CONSTANT = 10_000  # in an exponent or a harmonic number


class NormalForm:
    """A formula as a rational function. `atoms` has what each new symbol stands for."""

    def __init__(self, formula: Expression) -> None:
        self.atoms: dict[Expression, Expression] = {}
        self._symbols: dict[Expression, Expression] = {}
        self._least_shifts: dict[Expression, Expression] = {}  # by the rest of the argument
        for harmonic in formula.atoms(sympy.harmonic):
            shift, rest = sympy.expand(harmonic.args[0]).as_coeff_Add()
            self._least_shifts[rest] = min(shift, self._least_shifts.get(rest, shift))
        self.top, self.bottom = sympy.together(self._rational(formula)).as_numer_denom()

    def _rational(self, formula: Expression) -> Expression:
        if formula.is_Add or formula.is_Mul:
            combined: Expression = formula.func(*map(self._rational, formula.args))
            return combined
        if isinstance(formula, sympy.harmonic):
            return self._harmonic(formula)
        if isinstance(formula, sympy.Pow):
            if formula.exp.is_Integer:
                return self._rational(formula.base) ** formula.exp
            return self._power(formula)
        return formula

    def _harmonic(self, harmonic: Expression) -> Expression:
        argument, *order = harmonic.args
        shift, rest = sympy.expand(argument).as_coeff_Add()
        least = self._least_shifts[rest]
        if shift - least > _LONGEST_SHIFT:
            return self._symbol_for(harmonic)
        power = sympy.Mul(*order)
        terms = [(rest + k) ** -power for k in range(int(least) + 1, int(shift) + 1)]
        return self._symbol_for(sympy.harmonic(rest + least, *order)) + sympy.Add(*terms)

    def _power(self, power: sympy.Pow) -> Expression:
        exponent = linear_terms(power.exp)
        if exponent is None or max(map(abs, exponent.values())) > _LARGEST_CONSTANT:
            return self._symbol_for(power)
        factors = []
        for prime, multiplicity in _prime_factors(power.base):
            for part, coefficient in exponent.items():
                atom = prime
                if part != 1:
                    atom = self._symbol_for(prime**part)
                factors.append(atom ** (coefficient * multiplicity))
        return sympy.Mul(*factors)

    def _symbol_for(self, atom: Expression) -> Expression:
        if atom not in self._symbols:
            self._symbols[atom] = sympy.Dummy()
            self.atoms[self._symbols[atom]] = atom
        return self._symbols[atom]


def _prime_factors(base: Expression) -> list[tuple[Expression, int]]:
    """Return the primes and the irreducible polynomials of a rational function, and any -1."""
    factors = []
    for part, sign in zip(sympy.cancel(base).as_numer_denom(), (1, -1), strict=True):
        constant, polynomials = sympy.factor_list(part)
        primes = sympy.factorrat(constant, limit=10**4).items()
        for factor, multiplicity in [*primes, *polynomials]:
            factors.append((sympy.S(factor), sign * multiplicity))
    return factors


def is_zero(formula: Expression, conditions: Conditions) -> bool:
    """Tell whether a formula, which is defined under the conditions, is shown to be 0 there.

    >>> n, s = sympy.symbols("n s")
    >>> is_zero(sympy.harmonic(n - s) - 1, (n - s - 1, s + 1 - n))
    True
    """
    check_time()
    if is_empty(conditions):
        return True
    for form in equalities(conditions):
        solved = _solved_for_a_symbol(form)
        if solved:
            if _is_too_large(formula, solved):
                return False
            others = tuple(tightened(condition.xreplace(solved)) for condition in conditions)
            return is_zero(formula.xreplace(solved), others)
    if sympy.expand(NormalForm(formula).top) == 0:
        return True
    for form in conditions:
        if _solved_for_a_symbol(form) and implies(conditions, _THIN - form):
            slices = ((*conditions, form - k, k - form) for k in range(_THIN + 1))
            return all(is_zero(formula, one) for one in slices)  # each has a symbol less
    return False


def _solved_for_a_symbol(form: Expression) -> dict[Expression, Expression]:
    """Return a symbol with the whole linear form that it equals where this form is 0; or {}."""
    for symbol in sorted(form.free_symbols, key=str, reverse=True):
        if form.coeff(symbol) in (1, -1):
            return {symbol: sympy.expand(symbol - form * form.coeff(symbol))}
    return {}


def _is_too_large(formula: Expression, solved: dict[Expression, Expression]) -> bool:
    """Tell whether sympy would work out a long number, if it put in these values."""
    counts = [harmonic.args[0] for harmonic in formula.atoms(sympy.harmonic)]
    counts += [power.args[1] for power in formula.atoms(sympy.Pow)]
    constants = [count.xreplace(solved).as_coeff_Add()[0] for count in counts]
    return any(abs(constant) > _LARGEST_CONSTANT for constant in constants)


def is_defined(formula: Expression, conditions: Conditions) -> bool:
    """Tell whether a formula is of our kind, and is shown to have a value under the conditions."""
    if formula.is_Rational or formula.is_Symbol:
        return True
    if formula.is_Add or formula.is_Mul:
        return all(is_defined(part, conditions) for part in formula.args)
    if isinstance(formula, sympy.harmonic):
        argument = formula.args[0]
        return linear_terms(argument) is not None and implies(conditions, argument)
    if not isinstance(formula, sympy.Pow) or not is_defined(formula.base, conditions):
        return False
    if formula.exp.is_Integer:
        return formula.exp > 0 or _is_never_zero(formula.base, conditions)
    if linear_terms(formula.exp) is None or not formula.base.is_rational_function():
        return False
    return _is_never_zero(formula.base, conditions)


def _is_never_zero(formula: Expression, conditions: Conditions) -> bool:
    """Tell that of a formula that is defined, factor by factor."""
    normal = NormalForm(formula)
    constant, factors = sympy.factor_list(normal.top)
    if constant == 0:
        return False
    return all(_factor_is_never_zero(factor, normal.atoms, conditions) for factor, _ in factors)


def _factor_is_never_zero(
    factor: Expression, atoms: dict[Expression, Expression], conditions: Conditions
) -> bool:
    if factor in atoms:
        return isinstance(atoms[factor], sympy.Pow)  # whose base is not 0
    if linear_terms(factor) is not None and not factor.has(*atoms):
        return is_empty((*conditions, factor, -factor))
    positive = {}
    for symbol in factor.free_symbols:
        if symbol in atoms:
            base, _ = atoms[symbol].as_base_exp()
            if base.is_Integer and base > 0:
                positive[symbol] = sympy.Dummy(positive=True)
        elif implies(conditions, symbol - 1):
            positive[symbol] = sympy.Dummy(positive=True)
        elif implies(conditions, symbol):
            positive[symbol] = sympy.Dummy(nonnegative=True)
    signed = factor.xreplace(positive)
    if signed.is_positive or signed.is_negative:
        return True
    return _powers_differ(factor, atoms, conditions)


def _powers_differ(
    factor: Expression, atoms: dict[Expression, Expression], conditions: Conditions
) -> bool:
    """Tell whether the factor is u - v, for products of powers of primes that are never equal.

    If u = v, each prime has the exponent 0 in u / v. Those exponents are linear forms.
    """
    if not factor.is_Add or len(factor.args) != 2:
        return False
    constant, quotient = (-factor.args[0] / factor.args[1]).as_coeff_Mul()
    exponents = {prime: sympy.S(count) for prime, count in sympy.factorrat(constant).items()}
    for power in sympy.Mul.make_args(quotient):
        symbol, times = power.as_base_exp()
        base, exponent = atoms.get(symbol, symbol).as_base_exp()
        if not (base.is_Integer and sympy.isprime(base)):
            return False
        exponents[int(base)] = exponents.get(int(base), 0) + times * exponent
    exponents.pop(-1, None)
    forms = list(exponents.values())
    return is_empty((*conditions, *forms, *(-form for form in forms)))
