"""Formulas in n: guessed from exact values, checked at larger sizes, and proved from a rule.

Read `search` first, which leads from a user's function to its formula, and then `families`.

    The public names        search (formula), families (Family), result
    Calling the function    parameters, samples, clock
    Guessing                guessing
    Checking                trial, evaluation
"""

from exactdice.formulas.families.family import Family
from exactdice.formulas.result import Formula
from exactdice.formulas.search import formula

__all__ = ["Family", "Formula", "formula"]
