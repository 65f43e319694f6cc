"""Write a formula as a textbook would: 2**(n - 1)/(2**n - 1), and not -2**n/(2 - 2*2**n).

Powers, factorials and the like are *atoms*. With a new symbol for each, a formula is a rational
function, which can be factored or split into terms. Of those writings the shortest is taken, among
the ones that give every value of the table. So a slip in here cannot reach a user.
"""

import re
from collections.abc import Iterator
from contextlib import suppress

import sympy
from gmpy2 import mpq

from exactdice.arith.types import Expression
from exactdice.errors import LimitError
from exactdice.formulas.evaluation import Undefined, Values, value_of
from exactdice.formulas.guessing.relations import Table

_SHIFTS = (1, -1, 2, -2, 3, -3)


def length(formula: Expression) -> int:
    """Return the characters that a formula takes, without spaces and brackets."""
    return len(re.sub(r"[ ()]|(?<=\*)\*", "", str(formula)))


def tidied(formula: Expression, table: Table) -> Expression:
    """Return the shortest writing that is found, of a formula that gives the values of a table."""
    writings: dict[Expression, None] = {}
    for variant in _with_harmonics_shifted(formula):
        with suppress(Undefined):
            writings |= dict.fromkeys(_Atoms(table.points[-1]).writings(variant))
    for writing in sorted(writings, key=length):
        if gives_values(writing, table):
            return writing
    return formula


def gives_values(formula: Expression, table: Table) -> bool:
    """Tell whether a formula is defined at each point of the table, and has the value there."""
    try:
        return table.column(formula).exact == table.values.exact
    except (Undefined, LimitError):
        return False


def _with_harmonics_shifted(formula: Expression) -> Iterator[Expression]:
    """Yield the formula, and then the same with harmonic(x + 1) or (x - 1) for harmonic(x)."""
    yield formula
    harmonics = formula.atoms(sympy.harmonic)
    for argument in sorted({harmonic.args[0] for harmonic in harmonics}, key=str):
        raised = {}
        lowered = {}
        for harmonic in harmonics:
            if harmonic.args[0] == argument:
                order = harmonic.args[1:]
                power = sympy.Mul(*order)
                raised[harmonic] = sympy.harmonic(argument + 1, *order) - (argument + 1) ** -power
                lowered[harmonic] = sympy.harmonic(argument - 1, *order) + argument**-power
        yield formula.xreplace(raised)
        yield formula.xreplace(lowered)


class _Atoms:
    """The symbols that stand for the atoms of one formula, and all values at one point."""

    def __init__(self, point: Values) -> None:
        self._symbols: dict[Expression, Expression] = {}
        self._atoms: dict[Expression, Expression] = {}
        self._values: dict[Expression, mpq] = dict(point)

    def writings(self, formula: Expression) -> Iterator[Expression]:
        """Yield the formula as one product, and as a sum with a term for each product of atoms."""
        top, bottom = sympy.cancel(sympy.together(self._hidden(formula))).as_numer_denom()
        splits = [[top / bottom]]
        if self._atoms:
            by_atoms = sympy.Poly(top, *self._atoms).as_dict()
            terms = []
            for exponents, coefficient in by_atoms.items():
                product = sympy.Mul(*map(sympy.Pow, self._atoms, exponents))
                terms.append(coefficient * product / bottom)
            splits.insert(0, terms)
        for split in splits:
            products = list(map(self._factored, split))
            yield sympy.Add(*map(self._absorbed, products))
            yield self._shown(sympy.Add(*products))
        if not self._atoms:  # n**2 - 1 is shorter than its factors
            yield sympy.factor_terms(top) / sympy.factor(bottom)

    def _hidden(self, formula: Expression) -> Expression:
        """Return the formula with symbols for its atoms. 2**(2*n + 1) is 2 * (2**n)**2."""
        if formula.is_Atom:
            return formula
        if formula.is_Add or formula.is_Mul:
            combined: Expression = formula.func(*map(self._hidden, formula.args))
            return combined
        if not isinstance(formula, sympy.Pow):
            return self._symbol_for(formula)
        if formula.exp.is_Integer:
            return self._hidden(formula.base) ** formula.exp
        constant, rest = formula.exp.as_coeff_Add()
        times, exponent = rest.as_content_primitive()
        if not (constant.is_Integer and times.is_Integer):
            return self._symbol_for(formula)
        if exponent.could_extract_minus_sign() and not exponent.is_Add:
            times = -times
            exponent = -exponent
        base = formula.base
        if isinstance(base, sympy.Rational) and base.p == 1:
            base = 1 / base
            times = -times
        if base.is_Rational and base > 0:  # 4**n is (2**n)**2
            base, power = sympy.perfect_power(base) or (base, 1)
            times *= power
        power_of_symbol: Expression = self._symbol_for(sympy.Pow(base, exponent)) ** times
        return formula.base**constant * power_of_symbol

    def _symbol_for(self, atom: Expression) -> Expression:
        if atom not in self._symbols:
            symbol = sympy.Dummy()
            self._values[symbol] = value_of(atom, self._values)
            self._symbols[atom] = symbol
            self._atoms[symbol] = atom
        return self._symbols[atom]

    def _shown(self, formula: Expression) -> Expression:
        return formula.xreplace(self._atoms)

    def _factored(self, formula: Expression) -> Expression:
        """Return a rational function in factors that are positive at the point: n - k, 1 - p."""
        constant, product = sympy.factor(formula).as_coeff_Mul()
        factors = []
        for factor in sympy.Mul.make_args(product):
            base, exponent = factor.as_base_exp()
            if base.is_Add and value_of(base, self._values) < 0:
                constant *= (-1) ** abs(exponent)
                base = -base
            factors.append(base**exponent)
        if constant == 1 or len(factors) > 1 or not factors[0].is_Add:
            return sympy.Mul(constant, *factors)
        if constant.is_Integer:
            return constant * factors[0]
        return sympy.Mul(constant, *factors, evaluate=False)  # or sympy would multiply it out

    def _absorbed(self, product: Expression) -> Expression:
        """Return a product in which the atoms have taken in factors: (n + 1) n! is (n + 1)!.

        For each atom in turn, the neighbour that makes the product shortest is taken. A function
        is only exchanged for another if that leaves less beside it.
        """
        taken_in = sympy.S.One
        for factor in sympy.Mul.make_args(product):
            symbol, times = factor.as_base_exp()
            if symbol not in self._atoms:
                continue
            rest = product / factor
            atom = self._atoms[symbol]
            options = []
            for other, ratio in _neighbours(atom**times):
                new_rest = self._factored(rest * ratio)
                is_power = isinstance(atom, sympy.Pow)
                if is_power or sympy.count_ops(new_rest) < sympy.count_ops(rest):
                    options.append((new_rest, other))
            options.append((rest, atom**times))
            product, shown = min(options, key=lambda pair: length(self._shown(sympy.Mul(*pair))))
            taken_in *= shown
        if taken_in == 1:
            return self._shown(product)
        return self._shown(product) * taken_in


def _neighbours(power: Expression) -> Iterator[tuple[Expression, Expression]]:
    """Yield (other, ratio) with power = other * ratio, where the ratio is a rational function."""
    base, exponent = power.as_base_exp()
    if not exponent.is_Integer:
        times, rest = exponent.as_coeff_Mul()
        if base.is_Rational and times.is_Integer and abs(times) > 1:  # 2**(2*n) is 4**n
            base = base ** abs(times)
            exponent = sympy.sign(times) * rest
        if base.is_Rational and times < 0 and not base.is_Integer:
            base = 1 / base
            exponent = -exponent
        for shift in (*_SHIFTS, 0):
            yield base ** (exponent + shift), base**-shift
    elif isinstance(base, sympy.factorial):
        [x] = base.args
        for shift in _SHIFTS:
            ratio = sympy.RisingFactorial(x + 1, shift)  # (x + shift)! / x!
            yield sympy.factorial(x + shift) ** exponent, ratio**-exponent
    elif isinstance(base, sympy.binomial) and base.args[0] == 2 * base.args[1]:
        x = base.args[1]
        yield sympy.catalan(x) ** exponent, (x + 1) ** exponent
        yield sympy.catalan(x - 1) ** exponent, (4 * x - 2) ** exponent
