"""Numbers only: a model in flat arrays, its structure, the solvers, and the questions."""

from exactdice.chains.chain import Chain, arrival, visits
from exactdice.chains.duration import ChainLaw
from exactdice.chains.model import END, FIRST, PLAIN, ROLL, SECOND, Effect, Entry, Model
from exactdice.chains.n_step import after, certified_after
from exactdice.chains.reward_law import TotalLaw
from exactdice.chains.reward_moments import Rewards, certified_mean_total, mean_total
from exactdice.chains.stationary import lasting, long_run
from exactdice.chains.step_exact import Follower, Rows
from exactdice.chains.transforms import h_transform, induced_chain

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
    "Rewards",
    "Rows",
    "TotalLaw",
    "after",
    "arrival",
    "certified_after",
    "certified_mean_total",
    "h_transform",
    "induced_chain",
    "lasting",
    "long_run",
    "mean_total",
    "visits",
]
