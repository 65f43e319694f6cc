"""Real numbers whose digits are certain."""

from exactdice.reals.algebraic import root_within, roots_of, value_at
from exactdice.reals.real import (
    Real,
    as_fraction,
    ball_of,
    computed,
    plainest,
    positional,
    readable,
    resolved,
)
from exactdice.reals.sequences import certified_term

__all__ = [
    "Real",
    "as_fraction",
    "ball_of",
    "certified_term",
    "computed",
    "plainest",
    "positional",
    "readable",
    "resolved",
    "root_within",
    "roots_of",
    "value_at",
]
