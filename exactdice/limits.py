"""Every size limit. docs/limits.md explains each one.

GMP and FLINT abort the process when memory runs out, so sizes are estimated and refused before
the work starts. The limits keep any one answer within a few minutes and 2 GB.
"""

import math
from typing import NamedTuple, SupportsInt

from exactdice.errors import LimitError


class Limit(NamedTuple):
    """The most of something that we take on."""

    most: int
    unit: str

    def check(self, size: SupportsInt, subject: str, advice: str = "") -> None:
        """Raise LimitError if `subject`, which needs `size` units, is past the limit."""
        size = int(size)
        if size <= self.most:
            return
        if size < 10**15:
            needed = f"{size:,}"
        else:
            needed = f"about 10^{math.log10(size):.0f}"
        message = f"{subject} needs {needed} {self.unit}, past the limit of {self.most:,}"
        raise LimitError(message, advice, self.most, size)


def digits_in_power(base: SupportsInt, exponent: SupportsInt) -> int:
    """Estimate the decimal digits of base**exponent, for an exponent of any size."""
    return int(exponent) * round(math.log10(int(base)) * 2**32) >> 32


def digits_in_bits(bits: SupportsInt) -> int:
    """Estimate the decimal digits of a number with so many bits."""
    return int(bits) * 3 // 10


USE_CERTIFIED = "ask .certified for guaranteed digits"
FEWER_STATES = "describe the game with fewer states"

# Numbers
FRACTION = Limit(30_000_000, "digits")
REAL = Limit(50_000_000, "decimal digits")
FUNCTION = Limit(6_000_000, "decimal digits")
SERIES = Limit(1_500_000, "decimal digits")
GAMMA = Limit(300_000, "decimal digits")  # also before the point, in the argument of sin or cos
ZETA = Limit(40_000, "decimal digits")
COUNT = Limit(1_000, "digits")  # also before the point, in the argument of gamma or zeta
EXPONENT = Limit(1_300, "digits")
PERIOD = Limit(20_000_000, "places")

# Text and files
EXPRESSION = Limit(2_000_000, "characters")
TOKENS = Limit(20_000, "numbers, names and signs")
NESTING = Limit(200, "levels")
FILE = Limit(20_000_000, "bytes")
UNPACKED = Limit(200_000_000, "bytes")
CELLS = Limit(5_000_000, "cells")
WORKBOOK_BYTES = 1_000_000_000
WORKBOOK_SECONDS = 30

# Dice and puzzles
FACES = Limit(2_000_000, "faces")
SNAKE_FACE = Limit(500, "places")
PLACE = Limit(10_000, "places")
TIMES = Limit(5_000, "times")
DECK = Limit(500, "cards")
HAND_CARDS = Limit(50_000_000, "dice or cards in all its hands")
HANDS = Limit(200_000_000, "counters")
KEEPS = Limit(1_000_000, "hands and keeps")
ROWS = Limit(100_000, "rows")
SHEET = Limit(1_048_576, "rows")
SAMPLES = Limit(10_000_000, "samples")
SIMULATION = Limit(200_000_000, "rolls")
PLAYERS = Limit(250, "players")  # the kind of a node is one byte

# Work
STATES = 1_000_000
MOVES_PER_STATE = 20
TURN_MOVES_PER_STATE = 150
BYTES_PER_STATE = 800
LONGEST_STATE = 20_000
REPLY_ROUNDS = 50
KINDS = Limit(20_000, "kinds")
DENSE = Limit(4_000, "unknowns")
MATRIX = Limit(2_500, "rows")
ORDER = Limit(500, "roots")
SYMBOLIC_ORDER = Limit(40, "roots")
SYMBOLIC_SERIES = Limit(30_000, "terms")
SYMBOLIC_TERMS = Limit(3_000, "terms")
DEGREE = Limit(5_000, "terms")
EQUATION = Limit(2_000, "roots")
SUBDIVISIONS = 4_000
PROBES = 10_000
BALLS = Limit(40_000, "terms")
TERMS = Limit(3_000_000, "terms")
POLYNOMIAL = Limit(200_000_000, "digits")
MEMORY = Limit(2_000_000_000, "digits")
STEPS = Limit(1_000_000_000, "steps")
ARRAY_STEPS = Limit(100_000_000_000, "steps on arrays")

# Formulas
PARAMETERS = Limit(5, "parameters")
FORMULA_SECONDS = 10
PROOF_SECONDS = 30
SMALL_GAME_STATES = 2_000
MODES = 30
CASES = 200
BRANCHES = 60
COEFFICIENT_DIGITS = 200
TRIED_DIGITS = 100_000
TRIED_SIZE = 1_000_000_000_000


def check_fraction(base: SupportsInt, exponent: SupportsInt) -> int:
    """Refuse a fraction over base**exponent that is too long; else return its digits."""
    digits = digits_in_power(base, exponent)
    FRACTION.check(digits, "the exact fraction", USE_CERTIFIED)
    return digits


def steps(operations: SupportsInt, digits: SupportsInt) -> int:
    """Estimate the steps of so many additions of numbers this long; a step is about 0.2 µs."""
    return int(operations) * (1 + int(digits) // 1000)
