"""Any probability from a fair die."""

from exactdice.schemes.scheme import Scheme

__all__ = ["Scheme"]
