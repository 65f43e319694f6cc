"""Real numbers whose digits are certain."""

from exactdice.reals.real import Real

__all__ = ["Real"]
