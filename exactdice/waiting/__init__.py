"""The distribution of how long something takes."""

from exactdice.waiting.law import Law
from exactdice.waiting.waiting_time import WaitingTime

__all__ = ["Law", "WaitingTime"]
