"""Finite distributions."""

from exactdice.die.die import Die

__all__ = ["Die"]
