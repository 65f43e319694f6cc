"""A progress bar for long work, shown on a terminal only."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

_QUIET_SECONDS = 0.7


def progress(items: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
    """Pass the items on; once they have taken a while, count them on standard error."""
    if sys.stderr is None or not sys.stderr.isatty():
        return items
    return _with_bar(iter(items), label, total)


def _with_bar(items: Iterator[T], label: str, total: int | None) -> Iterator[T]:
    deadline = time.monotonic() + _QUIET_SECONDS
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() > deadline:
            from tqdm import tqdm

            yield from tqdm(items, desc=label, total=total, initial=done, leave=False, unit="")
            return
