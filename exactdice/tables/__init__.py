"""A saved file as rows of cells, and the weights or the matrix in them.

A file may be read in several ways. Where one is far the likeliest it is taken; where another is
plausible there is a warning; and where none stands out the file is refused.

| Module | Its job |
|---|---|
| `rows`, `cells` | From bytes to rows of cells, and from a cell to a number |
| `weights` | A die's table. `headers` and `columns` find its layout, and `doubts` warns |
| `matrices` | A transition matrix. `margins` finds its rows; `square` and `move_list` read them |
"""

from exactdice.tables.cells import read_face, read_values, spells_number
from exactdice.tables.columns import Column
from exactdice.tables.matrices import read_matrix
from exactdice.tables.weights import read_weights

__all__ = ["Column", "read_face", "read_matrix", "read_values", "read_weights", "spells_number"]
