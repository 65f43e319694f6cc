"""Draw distributions with matplotlib. Floats are fine here: they only place the ink."""

import itertools
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from exactdice.arith.convert import is_sympy
from exactdice.arith.text import brief
from exactdice.arith.types import Exact
from exactdice.errors import DiceError
from exactdice.extras import require
from exactdice.reals import Real

Axes: TypeAlias = Any  # matplotlib is optional, so its class cannot be named

BARS = 200  # past so many, bars blur into a curve
LONGEST_NAME = 60  # characters
_TICKS = 30
_LARGEST = 10**300  # leaves matplotlib room for its margins below the largest float
_SMALLEST = 1e-280  # matplotlib takes a smaller span for 0
_FINEST = 1e-12  # matplotlib takes numbers that agree this closely for one
_MEANINGS = {"pmf": "probability", "cdf": "P(at most this)", "sf": "P(more than this)"}
_AS_TEXT = {"parse_math": False, "usetex": False}


class _Series(NamedTuple):
    values: Sequence[Any]
    label: str
    kind: str
    unit: str
    artists: list[Any]  # one bar for each value, or one line
    is_bars: bool


def check_kind(kind: str) -> None:
    """Raise DiceError unless this is a kind of plot."""
    if not isinstance(kind, str) or kind not in _MEANINGS:
        raise DiceError(f"kind must be 'pmf', 'cdf' or 'sf', got {brief(kind)}")


def draw(
    ax: Axes | None,
    values: Sequence[Any],
    chances: Sequence[Exact | Real],
    *,
    unit: str,
    name: str,
    label: object,
    kind: str,
) -> Axes:
    """Add a distribution to the Axes, or to the current one, beside those that it has already."""
    if any(is_sympy(chance) and chance.free_symbols for chance in chances):
        raise DiceError("a plot needs numbers, but the chances have symbols; substitute them first")
    if ax is None:
        ax = require("matplotlib.pyplot", "plot").gca()
    # What a cleared Axes had is no longer among its children.
    drawn = [s for s in getattr(ax, "_exactdice", []) if s.artists and s.artists[0].axes is ax]
    heights, colour = [float(chance) for chance in chances], f"C{len(drawn)}"
    is_bars = kind == "pmf" and len(values) <= BARS
    if is_bars:
        artists = list(ax.bar(range(len(values)), heights, color=colour, ec=colour, lw=0.4))
    else:
        style = "default" if kind == "pmf" else "steps-post"
        artists = ax.plot(heights, color=colour, drawstyle=style)
    name = _shortened(name, LONGEST_NAME)
    shown = name if label is None else str(label)
    drawn.append(_Series(values, shown, kind, unit, artists, is_bars))
    ax._exactdice = drawn
    _arrange(ax, drawn)
    kinds = {series.kind for series in drawn}
    ax.set_xlabel(" or ".join(dict.fromkeys(series.unit for series in drawn)))
    ax.set_ylabel(_MEANINGS[kind if len(kinds) == 1 else "pmf"])
    if len(drawn) == 1:
        ax.set_title(name, **_AS_TEXT)
        ax._exactdice_title = name
    elif ax.get_title() == getattr(ax, "_exactdice_title", None):
        ax.set_title("")
    if len(drawn) > 1 or label is not None:
        _legend(ax, drawn, len(kinds) > 1)
    return ax


def _shortened(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    return text[: length - 3] + "..."


def _tick(value: Any) -> str:
    if type(value) in (int, Fraction):
        return brief(value)  # str refuses an int of many digits
    return _shortened(str(value), 40)


def _fit_floats(values: Sequence[Any]) -> bool:
    """Tell whether the values are numbers that keep their distances as floats on an axis."""
    if not all(type(x) in (int, Fraction, float) and abs(x) < _LARGEST for x in values):
        return False
    if len(values) < 2:
        return True
    low = float(min(values))
    high = float(max(values))
    return high - low > max(_FINEST * abs(low), _FINEST * abs(high), _SMALLEST)


def _arrange(ax: Axes, drawn: list[_Series]) -> None:
    """Give equal values one place, and set the bars of one value side by side."""
    values = list(dict.fromkeys(value for series in drawn for value in series.values))
    if _fit_floats(values):
        places = {value: float(value) for value in values}
        if hasattr(locator := ax.xaxis.get_major_locator(), "default_params"):
            locator.set_params(integer=all(type(value) is int for value in values))
    else:
        places = {value: float(place) for place, value in enumerate(values)}
        every = -(-len(values) // _TICKS)
        names = [_tick(value) for value in values[::every]]
        turn = 90 * (sum(map(len, names)) > 60)
        ax.set_xticks(range(0, len(values), every), names, rotation=turn, **_AS_TEXT)
    gaps = [b - a for a, b in itertools.pairwise(sorted(set(places.values())))]
    bars = [series for series in drawn if series.is_bars]
    width = 0.8 * min(gaps, default=1) / max(1, len(bars))
    for rank, series in enumerate(bars):
        for value, bar in zip(series.values, series.artists, strict=True):
            bar.set(x=places[value] + (rank - len(bars) / 2) * width, width=width)
    for series in drawn:
        if not series.is_bars:
            series.artists[0].set_xdata([places[value] for value in series.values])
    ax.relim()
    ax.autoscale(axis="y")
    ax.autoscale_view()
    ax.set_ylim(0, None)


def _legend(ax: Axes, drawn: list[_Series], has_kinds: bool) -> None:
    theirs, labels = ax.get_legend_handles_labels()
    handles = [series.artists[0] for series in drawn if series.artists]
    legend = ax.legend([*handles, *theirs], [*"-" * len(handles), *labels])
    for text, series in zip(legend.get_texts(), (s for s in drawn if s.artists), strict=False):
        text.set(text=series.label + f" ({series.kind})" * has_kinds, **_AS_TEXT)
