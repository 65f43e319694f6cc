"""The named solvers of a System, and the choice among them.

| Solver | For |
|---|---|
| `levels` | Everything outside cycles; it hands each cyclic part to one of the next two |
| `elimination` | Small, thin and symbolic parts, and those on which floats fail |
| `lifting` | The other parts: floats guide, and integers verify |
| `refinement` | A proved enclosure of the solution of a whole system |
"""

from exactdice.linalg.solver import Part, Solver, shared_part
from exactdice.linalg.topological import Sweep

__all__ = ["Part", "Solver", "Sweep", "shared_part"]
