"""The flag --plot, and those that go with it."""

import os
from collections.abc import Sequence

from exactdice.arith.text import brief
from exactdice.cli.arguments import Options
from exactdice.cli.report import AnyChances, AnyWait
from exactdice.display import set_title
from exactdice.errors import DiceError
from exactdice.extras import require

_PICTURES = (".png", ".svg", ".pdf")


def save_plot(
    sources: Sequence[AnyWait | AnyChances],
    options: Options,
    names: Sequence[str] = (),
    unit: str = "",
) -> None:
    """Draw waits or dice in one picture, if one is asked for.

    Their names are its usual title, and a unit takes the place of their own on the axis.
    """
    path = options.plot
    if path is None:
        return
    if os.path.splitext(path)[1].lower() not in _PICTURES:
        raise DiceError(f"--plot needs a file that ends in .png, .svg or .pdf, got {brief(path)}")
    figure = require("matplotlib.figure", "plot").Figure(figsize=(7, 3.6), layout="constrained")
    ax = figure.add_subplot()
    kind = options.plot_kind or "pmf"
    if len(sources) == 1:
        sources[0].plot(ax, kind=kind)
    else:
        for source, name in zip(sources, names, strict=True):
            source.plot(ax, label=name, kind=kind)
    if options.title is not None:
        set_title(ax, options.title)
    elif names:
        set_title(ax, " versus ".join(names))
    if unit:
        ax.set_xlabel(unit)
    try:
        figure.savefig(path, dpi=130)
    except OSError as error:
        raise DiceError(f"cannot write {path}: {error.strerror}") from None
