"""Endless iterators that go on where they were after an exception."""

import itertools
import operator
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def resumable(after: Callable[[int], Iterable[T]]) -> Iterator[T]:
    """Return the items of after(0), where after(k) is endless and leaves out the first k items.

    After an exception, a generator is over, and a `map` has skipped an item. So each attempt
    starts anew after the items that were handed out. itertools counts those as it hands them out,
    and no interrupt can come between the two.

    >>> squares = resumable(lambda k: (n * n for n in itertools.count(k)))
    >>> next(squares), next(squares), next(squares)
    (0, 1, 4)
    """
    tickets = itertools.repeat(True, sys.maxsize)

    def attempt() -> Iterator[T]:
        yield from after(sys.maxsize - operator.length_hint(tickets))

    attempts = itertools.starmap(attempt, itertools.repeat(()))
    return itertools.compress(itertools.chain.from_iterable(attempts), tickets)
