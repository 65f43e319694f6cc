"""Two published results that are wrong, each with its first wrong digit."""

import math

from exactdice.proofs.algebra.proof import Proof
from exactdice.proofs.verdict import Verdict
from exactdice.reals import Real
from exactdice.snake import Snake

_PUBLISHED = "1.016919180422709"


def _first_difference(given: str, right: str) -> int:
    """Return the place of the first digit that differs, counted from 1; 0 if there is none."""
    for place, (one, other) in enumerate(zip(given, right, strict=True), 1):
        if one != other:
            return place
    return 0


def erratum_tail_constant(digit: int = 10) -> Verdict:
    """The published tail constant is wrong."""
    proof = Proof(
        f"The published constant {_PUBLISHED} of the snake's tail is wrong from digit {digit} on.",
        "a fair d6; digits are counted from the leading 1",
    )
    snake = Snake()
    constant, rate = snake.tail()
    right = constant.decimal(len(_PUBLISHED) - 2)
    place = _first_difference(_PUBLISHED.replace(".", ""), right.replace(".", ""))
    proof.equal(
        f"The isolated dominant root gives {right}... The first wrong digit is", place, digit
    )
    proof.fact(
        "Besides, the exact sf(500) / rate^500 has the same digits.",
        (snake.sf(500) / rate**500).decimal(len(_PUBLISHED) - 2) == right,
    )
    return proof.verdict()


def _float_tobase(number: float, base: int, count: int) -> str:
    """Return digits by the published method: multiply a float, and take off the whole part."""
    digits = ""
    for _ in range(count):
        digit, number = divmod(number * base, 1)
        digits += str(int(digit))
    return digits


def erratum_float_tobase(places: tuple[int, int, int] = (23, 22, 22)) -> Verdict:
    """The published conversion to base 6 is wrong."""
    proof = Proof(
        f"The published tobase goes wrong at base-6 digit {places[0]} of 1/pi, {places[1]} of 1/e "
        f"and {places[2]} of 1/7.",
        "it computes in IEEE doubles",
    )
    floats = {"1/pi": 1 / math.pi, "1/e": 1 / math.e, "1/7": 1 / 7}
    for (text, number), place in zip(floats.items(), places, strict=True):
        given = _float_tobase(number, 6, 30)
        right = Real(text).digits(30, base=6)
        reason = f"For {text} it gives {given}, where {right} is certain. They first differ at"
        proof.equal(reason, _first_difference(given, right), place)
    return proof.verdict()
