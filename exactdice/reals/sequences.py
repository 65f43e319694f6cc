"""The terms of a recurrence as Reals."""

from gmpy2 import mpq

from exactdice import limits
from exactdice.arith.recurrence import Recurrence
from exactdice.reals.real import Real, computed

_WRITTEN_DIGITS = 3_000_000  # a longer term of a geometric sequence stays a power


def certified_term(sequence: Recurrence, n: int) -> Real:
    """Return term n, for an n of any size.

    A term that is zero, or a plain power such as 10**-n, sits on a digit boundary, where no ball
    decides. So those are recognised.
    """
    if n < len(sequence.head) or sequence.order == 0:
        return Real(sequence.term(n))
    if sequence.period > 1:
        index, residue = divmod(n, sequence.period)
        return certified_term(sequence.sections[residue], index)
    if sequence.order == 1 and limits.digits_in_power(sequence.ratio, n) > _WRITTEN_DIGITS:
        rate = Real(mpq(-sequence.bottom[1], sequence.ratio))
        return rate ** (n - sequence.delay) * sequence.term(sequence.delay)
    return computed(Recurrence.ball, sequence, n, exact=Recurrence.term)
