"""Finite distributions."""

from exactdice.die.chances import Chances, as_key, as_reals, selected, sides
from exactdice.die.die import (
    Die,
    DieLike,
    by_value,
    chances_of,
    counting_die,
    exploding,
    has_values,
    is_fair,
    is_irrational,
    is_symbolic,
    ordered_faces,
    total_weight,
    weight_counts,
    weights,
)
from exactdice.die.face_lists import is_list, is_notation, read_faces, read_pairs
from exactdice.die.notation import explodes
from exactdice.die.sampling import Source, drawn, source_of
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
