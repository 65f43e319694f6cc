"""Finite distributions: `Die`, `Deck`, and the `Chances` of outcomes.

| Module | Its job |
|---|---|
| `weight_table` | Faces with their weights, in lowest terms |
| `polynomial_weights` | Symbolic weights that stay in FLINT between operators |
| `chances`, `die`, `deck` | The public classes |
| `reading`, `notation`, `face_lists` | What users pass as a die; text such as 4d6kh3, and H:2,T:1 |
| `float_weights` | Weights that were computed in floats |
| `cumulative` | The cdf, quantiles and random draws |
| `sums`, `arithmetic`, `mixtures` | Sums; the other operators; one roll after another |
| `pools`, `hands` | The highest of a pool; its sorted tuples, and those of a draw |
| `explosions`, `unbounded` | Exploding dice; dice together with totals like theirs |
| `internals` | What the higher layers may ask about a die |
"""

from exactdice.die.chances import Chances, as_key, as_reals, selected, sides
from exactdice.die.deck import Deck
from exactdice.die.die import Die, DieLike, has_values
from exactdice.die.face_lists import is_list, is_notation, read_faces, read_list, read_pairs
from exactdice.die.internals import (
    by_value,
    chances_of,
    counting_die,
    is_fair,
    is_irrational,
    is_symbolic,
    ordered_faces,
    read_roll,
    total_weight,
    versus,
    weight_counts,
    weights,
)
from exactdice.die.notation import Node, mean_rolls, played, starts_with_command
from exactdice.die.reading import is_number_of_sides
from exactdice.die.weight_table import Face, Weights, number

__all__ = [
    "Chances",
    "Deck",
    "Die",
    "DieLike",
    "Face",
    "Node",
    "Weights",
    "as_key",
    "as_reals",
    "by_value",
    "chances_of",
    "counting_die",
    "has_values",
    "is_fair",
    "is_irrational",
    "is_list",
    "is_notation",
    "is_number_of_sides",
    "is_symbolic",
    "mean_rolls",
    "number",
    "ordered_faces",
    "played",
    "read_faces",
    "read_list",
    "read_pairs",
    "read_roll",
    "selected",
    "sides",
    "starts_with_command",
    "total_weight",
    "versus",
    "weight_counts",
    "weights",
]
