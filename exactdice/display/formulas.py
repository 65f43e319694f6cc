"""Formulas as a textbook writes them: 3*p*(1 - p)**2, and not 3*p**3 - 6*p**2 + 3*p."""

from exactdice.arith.types import Expression

_OPERATIONS = 2_000  # a longer formula is slow to factor, and nobody reads it


def factored(formula: Expression) -> Expression:
    """Return a rational function in factors, each with a constant term that is not negative."""
    import sympy

    if formula.is_Number or formula.count_ops() > _OPERATIONS:
        return formula
    constant, product = formula.factor().as_coeff_Mul()
    factors = []
    for factor in sympy.Mul.make_args(product):
        base, exponent = factor.as_base_exp()
        if exponent.is_Integer and base.is_Add and base.as_coeff_Add()[0].is_negative:
            constant *= (-1) ** abs(exponent)
            base = -base
        factors.append(base**exponent)
    if constant != 1:
        factors.insert(0, constant)
    # sympy would multiply a number into a lone bracket again.
    return sympy.Mul(*factors, evaluate=False)
