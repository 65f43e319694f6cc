"""What several ready rules do with their arguments: name them, check them, and share a chance."""

from collections.abc import Callable

from exactdice import limits
from exactdice.arith.text import brief
from exactdice.arith.types import Exact
from exactdice.die import Die, Face, is_fair, weight_counts, weights
from exactdice.errors import DiceError

STATES = limits.Limit(limits.STATES, "states")


def title(rule: str, *values: object, **keywords: object) -> str:
    """Return the call, as a name."""
    arguments = [brief(value) for value in values]
    arguments += [f"{key}={brief(value)}" for key, value in keywords.items()]
    return f"until.{rule}({', '.join(arguments)})"


def check_face(face: Face, die: Die) -> None:
    """Raise DiceError unless the die can show the face."""
    if face not in die:
        raise DiceError(f"{brief(face)} is not a face of {brief(die)}")


def ending_faces(die: Die, share_for: Callable[[Exact], Exact]) -> Die:
    """Return the die over the face that ends a game which treats all faces alike.

    share_for(weight) is in proportion to the chance of a face of that weight.
    """
    if is_fair(die):
        return die
    shares = {weight: share_for(weight) for weight in weight_counts(die)}
    return Die({face: shares[weight] for face, weight in weights(die).items()})
