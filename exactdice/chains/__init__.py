"""Numbers only: a model in flat arrays, its structure, the solvers, and the questions."""

from exactdice.chains.best import Objective, Play, Undefined, best_reply
from exactdice.chains.chain import Chain, arrival, visits
from exactdice.chains.deriving import conditioned, played
from exactdice.chains.duration import ChainLaw
from exactdice.chains.following import Follower, Rows
from exactdice.chains.graph import marked, numbers
from exactdice.chains.long_run import lasting, long_run
from exactdice.chains.model import END, FIRST, PLAIN, ROLL, SECOND, Effect, Entry, Model
from exactdice.chains.occupancy import after, real_after
from exactdice.chains.rewards import Rewards, mean_total, real_mean_total
from exactdice.chains.system import Vector
from exactdice.chains.totals import TotalLaw

__all__ = [
    "END",
    "FIRST",
    "PLAIN",
    "ROLL",
    "SECOND",
    "Chain",
    "ChainLaw",
    "Effect",
    "Entry",
    "Follower",
    "Model",
    "Objective",
    "Play",
    "Rewards",
    "Rows",
    "TotalLaw",
    "Undefined",
    "Vector",
    "after",
    "arrival",
    "best_reply",
    "conditioned",
    "lasting",
    "long_run",
    "marked",
    "mean_total",
    "numbers",
    "played",
    "real_after",
    "real_mean_total",
    "visits",
]
