"""The rolls that are added after the first, which is what the repeat puzzle counts."""

from exactdice.waiting import LatticeLaw, WaitingTime, law_of


def added(wait: WaitingTime) -> WaitingTime:
    """Return T - 1, for a wait that takes at least one roll."""
    law = LatticeLaw(law_of(wait), -1, 1)
    law.is_count = True
    return WaitingTime(law, f"{wait!r} - 1", "added rolls")
