"""Ready rules of the kind "roll until...", one in each module."""

from exactdice.until.adding import ruin, total
from exactdice.until.branching import extinct
from exactdice.until.collecting import collect
from exactdice.until.counting import count
from exactdice.until.patterns import pattern
from exactdice.until.races import first
from exactdice.until.runs import run

__all__ = ["collect", "count", "extinct", "first", "pattern", "ruin", "run", "total"]
