"""Best play.

`pruning` uses floats to rule options out, with a proved bound. `settling` solves what is left
exactly, level by level, and gives each cyclic part with choices to `improving`.
"""

from exactdice.decisions.certificate import best_reply
from exactdice.decisions.optimizer import Objective, Optimizer, Undefined

__all__ = ["Objective", "Optimizer", "Undefined", "best_reply"]
