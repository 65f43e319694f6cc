"""Rolls until a face repeats: the birthday problem."""

from exactdice.repeats.added import added
from exactdice.repeats.first_repeat import FirstRepeat, fewest_sides

__all__ = ["FirstRepeat", "added", "fewest_sides"]
