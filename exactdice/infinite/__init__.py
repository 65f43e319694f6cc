"""Processes with infinitely many states whose laws are known: random walks, and branching.

| Module | Its job |
|---|---|
| `walk` | The public class of a random walk with one wall |
| `first_passage`, `float_quantile` | When it crosses, roll by roll |
| `wiener_hopf`, `number_field`, `polynomials` | Whether and where it crosses, and the moments |
| `branching`, `generations` | The public class of a Galton–Watson process, and when it dies out |
| `fixed_point`, `newton` | The chance that it dies out |
"""

from exactdice.infinite.branching import Branching
from exactdice.infinite.generations import BranchingLaw
from exactdice.infinite.newton import Brood, Family
from exactdice.infinite.walk import Amount, Walk, common_unit, walk_to

__all__ = [
    "Amount",
    "Branching",
    "BranchingLaw",
    "Brood",
    "Family",
    "Walk",
    "common_unit",
    "walk_to",
]
