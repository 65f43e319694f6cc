"""Any probability from a fair die."""

from exactdice.schemes.scheme import METHODS, Scheme

__all__ = ["METHODS", "Scheme"]
