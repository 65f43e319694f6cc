"""The weights of whatever users pass as a die."""

import numbers
import re
from collections.abc import Iterable
from typing import Any

from exactdice import limits
from exactdice.arith.inputs import whole
from exactdice.arith.text import brief
from exactdice.die import float_weights, notation, unbounded, weight_table
from exactdice.die.face_lists import is_list, read_list
from exactdice.die.polynomial_weights import PolynomialWeights, is_in_lowest_terms
from exactdice.die.weight_table import Face, Uniform, Weights
from exactdice.errors import DiceError
from exactdice.waiting import Law, WaitingTime, law_of


def weights_from(faces: Any, rest: Face = None) -> Weights:
    """Return the weights, in lowest terms. The arguments are those of Die."""
    if isinstance(faces, str) and is_list(faces):
        faces = read_list(faces)
    if isinstance(faces, Uniform):
        return faces
    if isinstance(faces, PolynomialWeights) and is_in_lowest_terms(faces):
        return faces
    if hasattr(faces, "items"):  # not only a Mapping: a pandas Series would iterate its weights
        limits.FACES.check(len(faces), "the table of weights")
        return weight_table.normalised(float_weights.from_pairs(faces.items(), rest), rest)
    if rest is not None:
        raise DiceError(
            f"rest needs a chance for each other face, as in {{'gem': '5%'}}; got {brief(faces)}"
        )
    if isinstance(faces, WaitingTime):
        return unbounded.weights_of_law(law_of(faces))
    if isinstance(faces, str) and not is_number_of_sides(faces):
        return _weights_of_notation(faces)
    if isinstance(faces, str | numbers.Number) and not isinstance(faces, bool):
        return Uniform(range(1, whole(faces, "the number of sides", 1) + 1))
    if isinstance(faces, Iterable):
        return weight_table.counted(faces)
    raise DiceError(
        "a die is a number of sides, a list of faces, a mapping from face to weight, or notation "
        f"such as '2d6'; got {brief(faces)}"
    )


def is_number_of_sides(text: str) -> bool:
    """Tell whether text that is no list stands for a number, and not for notation."""
    return "d" not in text.lower() and re.match(r"\s*[-+]?\.?[0-9]", text) is not None


def _weights_of_notation(text: str) -> Weights:
    total = notation.evaluate(text).total
    if isinstance(total, Law):
        raise DiceError(
            f"{brief(text)} explodes and has no highest total, so it is no Die; use exploded(), as "
            "in Die(6).exploded() + 3, or the command exactdice roll, or a cap as in min(3d6!, 60)"
        )
    return weights_from(total)
