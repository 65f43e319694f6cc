"""The least whole number that meets a monotone condition."""

from collections.abc import Callable


def least(holds: Callable[[int], bool], start: int = 0) -> int:
    """Return the least n >= start with holds(n), where holds is false and then true for good.

    The step doubles until the condition holds, and then halves.

    >>> least(lambda n: n * n >= 10**12)
    1000000
    """
    if holds(start):
        return start
    step = 1
    while not holds(start + step):
        step *= 2
    fails = step // 2
    step //= 4
    while step:
        if not holds(start + fails + step):
            fails += step
        step //= 2
    return start + fails + 1
