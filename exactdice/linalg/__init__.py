"""Sparse exact linear algebra, and the graphs that it works on. It knows nothing of dice.

Read `system` first, for the equations, and then `solver`, which picks among the methods.

| Module | For |
|---|---|
| `indices`, `graph` | Graphs in flat arrays, and their strongly connected components |
| `reduction`, `lumping` | Fewer equations with the same values, for chains and for games |
| `reduced_system` | A linear system, so reduced |
| `topological`, `sweep`, `array_sweep` | All that lies outside cycles, level by level |
| `elimination` | Small, thin and symbolic components, and those on which floats fail |
| `reconstruction` | The other components: floats guide, and integers verify |
| `refinement` | The digits of a solution, with a proved bound on the error |
| `ball_solver`, `ball_vector` | The choice of a method for digits; vectors of balls |
| `truncated`, `gth` | Digits where weights are long; and where floats fail, or entries are tiny |
| `limbs` | Arrays of long integers, to add and to compare |
| `arrays`, `array_graph`, `product`, `float_solvers` | What numpy and scipy do in bulk |

The names below need neither numpy nor scipy. Import a module that does where it is first needed.
"""

from exactdice.linalg.ball_vector import AnyVector, BallVector, as_exact, ball_dot, balls_of
from exactdice.linalg.elimination import SparseRow, eliminate
from exactdice.linalg.graph import Graph
from exactdice.linalg.indices import (
    IndexArray,
    Level,
    Mask,
    full_mask,
    index_array,
    intersection,
    nodes_in,
)
from exactdice.linalg.solver import ComponentSolvers, Solver
from exactdice.linalg.sweep import Sweep
from exactdice.linalg.system import System, Vector, as_integer, as_integers

__all__ = [
    "AnyVector",
    "BallVector",
    "ComponentSolvers",
    "Graph",
    "IndexArray",
    "Level",
    "Mask",
    "Solver",
    "SparseRow",
    "Sweep",
    "System",
    "Vector",
    "as_exact",
    "as_integer",
    "as_integers",
    "ball_dot",
    "balls_of",
    "eliminate",
    "full_mask",
    "index_array",
    "intersection",
    "nodes_in",
]
