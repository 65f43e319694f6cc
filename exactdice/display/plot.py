"""Draw distributions with matplotlib. Floats are fine here: they only place the ink."""

import itertools
import re
import textwrap
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, TypeAlias

from exactdice.arith.convert import is_sympy
from exactdice.arith.text import brief
from exactdice.arith.types import Exact
from exactdice.errors import DiceError
from exactdice.extras import require
from exactdice.reals import Real

Axes: TypeAlias = Any  # matplotlib is optional, so its class cannot be named
Artist: TypeAlias = Any

BARS = 200  # past so many, bars blur into a curve
LONGEST_NAME = 60  # characters
_TICKS = 30
_LEVEL_TICKS = 60  # characters in all, above which the names of the ticks are turned
_LARGEST = 10**300  # leaves matplotlib room for its margins below the largest float
_SMALLEST = 1e-280  # matplotlib takes a smaller span for 0
_FINEST = 1e-12  # matplotlib takes numbers that agree this closely for one
_THINNEST = 1 / 120  # of the axis; a thinner bar is hard to see
KINDS = {
    "pmf": "probability",
    "cdf": "P(at most this)",
    "sf": "P(more than this)",
    "at-least": "P(at least this)",
}
_LINES = {"pmf": "default", "cdf": "steps-post", "sf": "steps-post", "at-least": "steps-pre"}
_AS_TEXT = {"parse_math": False, "usetex": False}


class _Series(NamedTuple):
    values: Sequence[Any]
    label: str
    kind: str
    unit: str
    artists: list[Artist]  # one bar for each value, or one line
    is_bars: bool


def check_kind(kind: str) -> None:
    """Raise DiceError unless this is a kind of plot."""
    if not isinstance(kind, str) or kind not in KINDS:
        raise DiceError(f"kind must be 'pmf', 'cdf', 'sf' or 'at-least', got {brief(kind)}")


def draw(
    ax: Axes | None,
    values: Sequence[Any],
    chances: Sequence[Exact | Real],
    *,
    unit: str,
    name: str,
    title: str,
    label: object,
    kind: str,
) -> Axes:
    """Add a distribution to the Axes, or to the current one, beside those that it has already.

    Alone, it has the title. Among others, the legend has its label, or else its name.
    """
    if any(is_sympy(chance) and chance.free_symbols for chance in chances):
        raise DiceError("a plot needs numbers, but the chances have symbols; substitute them first")
    if ax is None:
        ax = require("matplotlib.pyplot", "plot").gca()
    # What a cleared Axes had is no longer among its children.
    drawn = [s for s in getattr(ax, "_exactdice", []) if s.artists and s.artists[0].axes is ax]
    is_bars = kind == "pmf" and len(values) <= BARS
    heights = list(map(float, chances))
    if kind == "pmf" and not is_bars and _has_gaps(values):
        values, heights = _as_spikes(values, heights)
    artists = _add_artists(ax, heights, f"C{len(drawn)}", kind, is_bars)
    shown = _shortened(name, LONGEST_NAME)
    if label is not None:
        shown = str(label)
    drawn.append(_Series(values, shown, kind, unit, artists, is_bars))
    ax._exactdice = drawn
    _arrange(ax, drawn)
    has_several_kinds = any(series.kind != kind for series in drawn)
    ax.set_xlabel(" or ".join(dict.fromkeys(series.unit for series in drawn)))
    if has_several_kinds:
        ax.set_ylabel("probability")
    else:
        ax.set_ylabel(KINDS[kind])
    if len(drawn) == 1:
        set_title(ax, _shortened(title, LONGEST_NAME))
        ax._exactdice_title = ax.get_title()
    elif ax.get_title() == getattr(ax, "_exactdice_title", None):
        ax.set_title("")
    if len(drawn) > 1 or label is not None:
        _legend(ax, drawn, has_several_kinds)
    return ax


def _has_gaps(values: Sequence[Any]) -> bool:
    """Tell whether a line through the values would bridge others, which cannot come up."""
    if not all(type(value) in (int, Fraction) for value in values):
        return False
    return len({high - low for low, high in itertools.pairwise(values)}) > 1


def _as_spikes(values: Sequence[Any], heights: list[float]) -> tuple[list[Any], list[float]]:
    """Return the line that goes up to each height, and down to 0 again."""
    places = []
    levels = []
    for value, height in zip(values, heights, strict=True):
        places += [value] * 3
        levels += [0, height, 0]
    return places, levels


def _printable(text: str) -> str:
    """Return the text without what no font and no SVG file can hold."""
    return re.sub(r"[\0-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]", "\N{REPLACEMENT CHARACTER}", text)


def set_title(ax: Axes, title: str) -> None:
    """Give the Axes a title that stays text, on as many lines as it needs."""
    lines = textwrap.fill(title, LONGEST_NAME, max_lines=3, placeholder="...")
    ax.set_title(_printable(lines), **_AS_TEXT)


def _add_artists(
    ax: Axes, heights: list[float], colour: str, kind: str, is_bars: bool
) -> list[Artist]:
    """Add bars or a line at 0, 1, 2, ..., from where `_arrange` moves them."""
    if is_bars:
        return list(ax.bar(range(len(heights)), heights, color=colour, ec=colour, lw=0.4))
    marker = ""
    if len(heights) <= 2 * _TICKS:
        marker = "o"  # which tells at which end of a step its value lies
    return list(ax.plot(heights, color=colour, drawstyle=_LINES[kind], marker=marker, ms=3))


def _shortened(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    return text[: length - 3] + "..."


def _tick(value: Any) -> str:
    if type(value) in (int, Fraction):
        return brief(value)  # str refuses an int of many digits
    return _printable(_shortened(str(value), 40))


def _fit_floats(values: Sequence[Any]) -> bool:
    """Tell whether the values are numbers that keep their distances as floats on an axis."""
    if not all(type(x) in (int, Fraction, float) and abs(x) < _LARGEST for x in values):
        return False
    if len(values) < 2:
        return True
    low = float(min(values))
    high = float(max(values))
    return high - low > max(_FINEST * abs(low), _FINEST * abs(high), _SMALLEST)


def _places(ax: Axes, values: list[Any]) -> dict[Any, float]:
    """Return the place of each value on the x axis, and set the ticks to match."""
    if _fit_floats(values):
        locator = ax.xaxis.get_major_locator()
        if hasattr(locator, "default_params"):
            locator.set_params(integer=all(type(value) is int for value in values))
        return {value: float(value) for value in values}
    every = -(-len(values) // _TICKS)
    names = [_tick(value) for value in values[::every]]
    rotation = 0
    if sum(map(len, names)) > _LEVEL_TICKS:
        rotation = 90
    ax.set_xticks(range(0, len(values), every), names, rotation=rotation, **_AS_TEXT)
    return {value: float(place) for place, value in enumerate(values)}


def _arrange(ax: Axes, drawn: list[_Series]) -> None:
    """Give equal values one place, and set the bars of one value side by side."""
    places = _places(ax, list(dict.fromkeys(itertools.chain(*(series.values for series in drawn)))))
    bars = [series for series in drawn if series.is_bars]
    width, opacity = _bar_style(bars, places)
    for rank, series in enumerate(bars):
        for value, bar in zip(series.values, series.artists, strict=True):
            bar.set(x=places[value] + (rank - len(bars) / 2) * width, width=width, alpha=opacity)
    for series in drawn:
        if not series.is_bars:
            series.artists[0].set_xdata([places[value] for value in series.values])
    ax.relim()
    ax.autoscale(axis="y")
    ax.autoscale_view()
    ax.set_ylim(0, None)


def _bar_style(bars: list[_Series], places: dict[Any, float]) -> tuple[float, float]:
    """Return the width and the opacity of the bars.

    Fractions can lie so close that bars which keep apart would be hairlines. Then the width follows
    the usual gap within one distribution, and where bars overlap, they show through each other.
    """
    count = max(1, len(bars))
    apart = 0.8 * min(_gaps(places.values()), default=1) / count
    usual_gaps = []
    for series in bars:
        gaps = _gaps(places[value] for value in series.values)
        if gaps:
            usual_gaps.append(sorted(gaps)[len(gaps) // 2])
    span = max(places.values(), default=0) - min(places.values(), default=0)
    visible = min(_THINNEST * span, 0.8 * min(usual_gaps, default=0) / count)
    if apart >= visible:
        return apart, 1
    return visible, 0.7


def _gaps(places: Iterable[float]) -> list[float]:
    return [high - low for low, high in itertools.pairwise(sorted(set(places)))]


def _legend(ax: Axes, drawn: list[_Series], has_several_kinds: bool) -> None:
    """Add our entries before the user's. Their text comes later, so that none is read as markup."""
    their_handles, their_labels = ax.get_legend_handles_labels()
    shown = [series for series in drawn if series.artists]
    handles = [series.artists[0] for series in shown]
    legend = ax.legend(handles + their_handles, ["-"] * len(handles) + their_labels)
    for text, series in zip(legend.get_texts(), shown, strict=False):
        label = series.label
        if has_several_kinds:
            label += f" ({series.kind})"
        text.set(text=_printable(label), **_AS_TEXT)
