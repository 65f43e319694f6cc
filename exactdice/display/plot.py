"""Draw a distribution with matplotlib. Floats are fine here: they only place the ink."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from exactdice.arith.convert import Exact, is_sympy
from exactdice.errors import DiceError
from exactdice.extras import require

Axes: TypeAlias = Any  # matplotlib is optional, so its class cannot be named

BARS = 200  # past so many, bars blur into a curve
_TICKS = 30
_COLOUR = "#2b6ca3"


def draw(
    ax: Axes | None, values: Sequence[Any], chances: Sequence[Exact], label: str, title: str
) -> Axes:
    """Draw the chance of each value, on the current Axes if none is given."""
    if any(is_sympy(chance) and chance.free_symbols for chance in chances):
        raise DiceError("a plot needs numbers, but the chances have symbols; substitute them first")
    if ax is None:
        ax = require("matplotlib.pyplot", "plot").gca()
    heights = [float(chance) for chance in chances]
    if all(type(value) is int and abs(value) < 10**300 for value in values):
        places = [float(value) for value in values]
        ax.xaxis.get_major_locator().set_params(integer=True)
    else:
        places = [float(place) for place in range(len(values))]
        every = -(-len(values) // _TICKS)
        names = [str(value)[:40] for value in values[::every]]
        turn = 90 * (sum(map(len, names)) > 60)
        ax.set_xticks(places[::every], names, rotation=turn, parse_math=False, usetex=False)
    if len(values) <= BARS:
        ax.bar(places, heights, color=_COLOUR, edgecolor=_COLOUR, linewidth=0.5, width=0.75)
    else:
        places, heights = map(list, zip(*sorted(zip(places, heights, strict=True)), strict=True))
        ax.plot(places, heights, color=_COLOUR)
        ax.fill_between(places, heights, color=_COLOUR, alpha=0.3)
    ax.set(xlabel=label, ylabel="probability", ylim=(0, None))
    ax.set_title(title, parse_math=False, usetex=False)
    return ax
