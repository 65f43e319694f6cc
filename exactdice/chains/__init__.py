"""Numbers only: a model in flat arrays, its structure, the solvers, and the questions."""

from exactdice.chains.builder import ModelBuilder, model_of_rows
from exactdice.chains.chain import Chain, absorption_chance, mean_visits
from exactdice.chains.duration import ChainLaw
from exactdice.chains.fundamental import EXACT, RightSide
from exactdice.chains.model import END, FIRST, PLAIN, ROLL, SECOND, Effect, Entry, Model
from exactdice.chains.n_step import after, certified_after
from exactdice.chains.reward_law import TotalLaw
from exactdice.chains.reward_moments import Rewards, certified_mean_total, mean_total
from exactdice.chains.stationary import cycle_visits, long_run
from exactdice.chains.step_exact import ExactStepper, TransitionRows
from exactdice.chains.transforms import h_transform, induced_chain

__all__ = [
    "END",
    "EXACT",
    "FIRST",
    "PLAIN",
    "ROLL",
    "SECOND",
    "Chain",
    "ChainLaw",
    "Effect",
    "Entry",
    "ExactStepper",
    "Model",
    "ModelBuilder",
    "Rewards",
    "RightSide",
    "TotalLaw",
    "TransitionRows",
    "absorption_chance",
    "after",
    "certified_after",
    "certified_mean_total",
    "cycle_visits",
    "h_transform",
    "induced_chain",
    "long_run",
    "mean_total",
    "mean_visits",
    "model_of_rows",
]
