"""A saved file as rows of cells, and the weights or the matrix in them."""

from exactdice.tables.cells import read_face, read_values, spells_number
from exactdice.tables.matrices import read_matrix
from exactdice.tables.weights import Column, read_weights

__all__ = ["Column", "read_face", "read_matrix", "read_values", "read_weights", "spells_number"]
