"""A progress bar for long work, shown on a terminal only."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

T = TypeVar("T")

_QUIET_SECONDS = 0.7


def progress(
    items: Iterable[T], label: str, total: int | None = None, scale: int = 1
) -> Iterable[T]:
    """Pass the items on; once they have taken a while, count each as `scale` on standard error."""
    if not is_terminal(sys.stderr):
        return items
    return _with_bar(iter(items), label, total, scale)


def is_terminal(stream: Any) -> bool:
    """Tell whether a stream is a terminal. It may be None, closed, or no more than a `write`."""
    try:
        return stream.isatty() is True
    except (AttributeError, OSError, ValueError):
        return False


def _with_bar(items: Iterator[T], label: str, total: int | None, scale: int) -> Iterator[T]:
    deadline = time.monotonic() + _QUIET_SECONDS
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() > deadline:
            from tqdm import tqdm

            units: dict[str, object] = {"unit": ""}
            if scale > 1:
                units["unit_scale"] = scale
            yield from tqdm(items, desc=label, total=total, initial=done, leave=False, **units)
            return
