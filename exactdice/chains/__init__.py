"""Finite Markov chains, as numbers alone: the model, and a module for each question.

Read `model`, `fundamental` and `chain` first.

| Module | Its job |
|---|---|
| `model`, `builder` | Nodes and moves in flat arrays |
| `fundamental`, `chain` | The fundamental matrix; absorption chances and visits |
| `length` | An estimate of the length of the fractions |
| `duration`, `paths` | The time to absorption, and what the graph alone says of it |
| `all_starts` | The mean and the absorption chances from every node |
| `reward_moments`, `reward_law`, `reward_graph` | The total of a Markov reward process |
| `reward_delays`, `reward_layers`, `layered_law` | Its chances: as a duration, or layer by layer |
| `n_step`, `stationary` | Where the play is after n rolls, and in the long run |
| `powers` | Where it is after n rolls, as a formula in n |
| `laps` | The long run of a class that is played in laps |
| `step_exact`, `step_rounded`, `step_float` | Roll by roll: exactly, in fixed point, in floats |
| `step_matrix` | The arrays on which the last two work |
| `transforms` | The chain under a policy, or under a condition |
"""

from exactdice.chains.builder import ModelBuilder, model_of_rows
from exactdice.chains.chain import Chain, absorption_chance, mean_visits
from exactdice.chains.duration import ChainLaw
from exactdice.chains.fundamental import EXACT, RightSide
from exactdice.chains.model import END, FIRST, PLAIN, ROLL, SECOND, Effect, Entry, Model, VectorGain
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
    "VectorGain",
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
