"""Finite distributions: `Die`, and the `Chances` of outcomes.

| Module | Its job |
|---|---|
| `weight_table` | Faces with their weights, in lowest terms |
| `chances`, `die` | The public classes |
| `cumulative`, `sampling` | The cdf, quantiles and random draws |
| `sums`, `pools`, `explosions` | Sums, the highest of a pool, and exploding dice |
| `notation`, `face_lists` | Text such as 4d6kh3, and H:2,T:1 |
| `internals` | What the higher layers may ask about a die |
"""

from exactdice.arith.sampling import Source, drawn, source_of
from exactdice.die.chances import Chances, as_key, as_reals, selected, sides
from exactdice.die.die import Die, DieLike, has_values
from exactdice.die.face_lists import is_list, is_notation, read_faces, read_pairs
from exactdice.die.internals import (
    by_value,
    chances_of,
    counting_die,
    exploding,
    is_fair,
    is_irrational,
    is_symbolic,
    ordered_faces,
    total_weight,
    weight_counts,
    weights,
)
from exactdice.die.notation import explodes
from exactdice.die.weight_table import Face, number

__all__ = [
    "Chances",
    "Die",
    "DieLike",
    "Face",
    "Source",
    "as_key",
    "as_reals",
    "by_value",
    "chances_of",
    "counting_die",
    "drawn",
    "explodes",
    "exploding",
    "has_values",
    "is_fair",
    "is_irrational",
    "is_list",
    "is_notation",
    "is_symbolic",
    "number",
    "ordered_faces",
    "read_faces",
    "read_pairs",
    "selected",
    "sides",
    "source_of",
    "total_weight",
    "weight_counts",
    "weights",
]
