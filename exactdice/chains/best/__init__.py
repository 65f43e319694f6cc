"""Best play.

`pruning` uses floats to rule options out, with a proved bound. `settling` solves what is left
exactly, level by level, and gives each cyclic part with choices to `improving`.
"""

from exactdice.chains.best.certifying import certificate
from exactdice.chains.best.play import Objective, Play

__all__ = ["Objective", "Play", "certificate"]
