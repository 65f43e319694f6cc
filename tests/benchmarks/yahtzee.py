"""The whole game of docs/yahtzee.py, and the bare steps of its rule."""

import itertools
import runpy
from pathlib import Path

from exactdice import Real, Stop
from tests.benchmarks.ours import import_arrays

import_arrays()
RULE = runpy.run_path(str(Path(__file__).parents[2] / "docs/yahtzee.py"))


def certified():
    def work():
        assert RULE["best_play"]().certified.value.decimal(8) == "254.58960948"

    return work


def exact():
    def work():
        value = RULE["best_play"]().value
        assert value.denominator == 2**169 * 3**179
        assert Real(value).decimal(30) == "254.589609481963144208145463602451"

    return work


def bare_steps():
    """Only call the user's functions, and number the states in a dict."""
    step, read, open_boxes = RULE["step"], RULE["read"], RULE["open_boxes"]
    boxes = [*RULE["UPPER"], *RULE["LOWER"]]

    def work():
        hands = list(itertools.combinations_with_replacement(range(1, 7), 5))
        faces = {box: list({(box, read(box, hand)) for hand in hands}) for box in boxes}
        start = frozenset(boxes), 0, False
        states, numbers = [start], {start: 0}
        for state in states:
            for box in open_boxes(state):
                for face in faces[box]:
                    after = step(state, face).then
                    if after not in numbers and not isinstance(after, Stop):
                        numbers[after] = len(states)
                        states.append(after)
        return len(states)

    return work
