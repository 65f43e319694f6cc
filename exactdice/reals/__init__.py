"""Real numbers whose digits are certain: exact real arithmetic, by balls of rising precision.

A number is kept as a formula in a normal form. To answer a question, the formula is enclosed in a
ball, and the precision rises until all of the ball gives the same answer. Read `forms`, `balls`,
`decide` and `real` first.

    The normal form     forms, products, flat
    Enclosures          balls, constants
    Signs and floors    decide, liouville, resolve
    Functions           exponentials, trigonometry, special, vocabulary
    Input               parser, from_sympy, algebraic, sequences
    Output              digits, rounding, to_sympy
    The public class    real
"""

from exactdice.reals.algebraic import root_within, roots_of, value_at
from exactdice.reals.real import (
    Real,
    as_fraction,
    ball_of,
    computed,
    is_fraction_at_any_length,
    plainest,
    positional,
    readable,
    resolved,
    sign_of,
    substituted,
)
from exactdice.reals.sequences import certified_term

__all__ = [
    "Real",
    "as_fraction",
    "ball_of",
    "certified_term",
    "computed",
    "is_fraction_at_any_length",
    "plainest",
    "positional",
    "readable",
    "resolved",
    "root_within",
    "roots_of",
    "sign_of",
    "substituted",
    "value_at",
]
