"""The distribution of how long something takes."""

from exactdice.waiting.certified import Certified, Quantile
from exactdice.waiting.convolution import CappedLaw, SumLaw
from exactdice.waiting.lattice import FiniteLaw, LatticeLaw
from exactdice.waiting.law import Law, TailSumLaw, ball_tail_sum, exact_sf, tail_sum
from exactdice.waiting.lazy_law import DeferredLaw
from exactdice.waiting.race import RaceLaw
from exactdice.waiting.recurrent import RecurrentLaw, RoundsLaw, SeriesLaw
from exactdice.waiting.waiting_time import WaitingTime, counting_law, law_of

__all__ = [
    "CappedLaw",
    "Certified",
    "DeferredLaw",
    "FiniteLaw",
    "LatticeLaw",
    "Law",
    "Quantile",
    "RaceLaw",
    "RecurrentLaw",
    "RoundsLaw",
    "SeriesLaw",
    "SumLaw",
    "TailSumLaw",
    "WaitingTime",
    "ball_tail_sum",
    "counting_law",
    "exact_sf",
    "law_of",
    "tail_sum",
]
