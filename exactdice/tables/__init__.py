"""A saved file as rows of cells, and the weights or the matrix in them.

A file may be read in several ways. Where one is far the likeliest it is taken; where another is
plausible there is a warning; and where none stands out the file is refused.

| Module | Its job |
|---|---|
| `files`, `workbooks`, `sheet_reader` | From a path to text, or to the rows of a worksheet |
| `rows`, `cells` | From text to rows of cells, and from a cell to a number |
| `weights` | A die's table. `headers` and `columns` find its layout, and `doubts` warns |
| `matrices` | A transition matrix. Each layout is read into `matrix_cells` |
| `printed`, `numbered_formats` | Rows in brackets; Matrix Market and PRISM |
| `margins`, `layouts` | Which rows are the matrix, and whether it is a `grid` or a `move_list` |
| `labels`, `totals` | Which column belongs to which row, and which belong to none |
| `direction` | Whether the titles say that the matrix is transposed |

The readers of matrices and of workbooks are imported where they are first needed.
"""

from exactdice.tables.cells import read_face, read_values, spells_number
from exactdice.tables.columns import Column
from exactdice.tables.weights import read_weights

__all__ = ["Column", "read_face", "read_values", "read_weights", "spells_number"]
