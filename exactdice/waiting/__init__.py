"""The distribution of how long something takes. Read `law` first, and then `waiting_time`.

A `WaitingTime` is what users hold, and a `Law` does its mathematics. The other modules are laws
that are made from others, and the formulas that follow from a linear recurrence.
"""

from exactdice.waiting.arithmetic import added
from exactdice.waiting.certified import Certified
from exactdice.waiting.finite import FiniteLaw, finite_chances
from exactdice.waiting.geometric import RoundsLaw
from exactdice.waiting.lattice import LatticeLaw, refined
from exactdice.waiting.law import Chance, Law, Moment, Quantile, as_certified, as_ratio, exact_sf
from exactdice.waiting.lazy_law import LazyLaw
from exactdice.waiting.plot_range import likely_values
from exactdice.waiting.race import RaceLaw
from exactdice.waiting.recurrent import SeriesLaw
from exactdice.waiting.tail_sums import TailSumLaw, ball_tail_sum, tail_sum
from exactdice.waiting.waiting_time import WaitingTime, counting_law, law_of

__all__ = [
    "Certified",
    "Chance",
    "FiniteLaw",
    "LatticeLaw",
    "Law",
    "LazyLaw",
    "Moment",
    "Quantile",
    "RaceLaw",
    "RoundsLaw",
    "SeriesLaw",
    "TailSumLaw",
    "WaitingTime",
    "added",
    "as_certified",
    "as_ratio",
    "ball_tail_sum",
    "counting_law",
    "exact_sf",
    "finite_chances",
    "law_of",
    "likely_values",
    "refined",
    "tail_sum",
]
