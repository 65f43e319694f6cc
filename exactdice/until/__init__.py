"""Ready rules of the kind "roll until...". Each module has a rule's step and its formulas."""

from exactdice.until.coupon_collector import collect
from exactdice.until.extinction import extinct
from exactdice.until.face_count import count
from exactdice.until.patterns import pattern
from exactdice.until.races import first
from exactdice.until.running_total import ruin, total
from exactdice.until.runs import run

__all__ = ["collect", "count", "extinct", "first", "pattern", "ruin", "run", "total"]
