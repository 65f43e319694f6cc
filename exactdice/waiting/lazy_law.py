"""A law whose moments are at hand, and whose chances come from another that is costly to make."""

from abc import abstractmethod
from collections.abc import Iterator

from gmpy2 import mpq

from exactdice.arith.lazy import lazy
from exactdice.arith.recurrence import Recurrence
from exactdice.arith.types import Exact
from exactdice.reals import Real
from exactdice.waiting.law import Law


class DeferredLaw(Law):
    """A subclass gives `_make`, `mean` and `variance`."""

    @abstractmethod
    def _make(self) -> Law: ...

    @lazy
    def _law(self) -> Law:
        return self._make()

    @property
    def is_count(self) -> bool:  # type: ignore[override]
        """Whether its values are among 0, 1, 2, ... ."""
        return self._law.is_count

    def sf(self, n: int) -> Exact:
        return self._law.sf(n)

    def pmf(self, n: int) -> Exact:
        return self._law.pmf(n)

    def pmfs(self) -> Iterator[Exact]:
        return self._law.pmfs()

    def never(self) -> Exact:
        return self._law.never()

    def last(self) -> int | None:
        return self._law.last()

    def quantile(self, p: mpq) -> Exact:
        return self._law.quantile(p)

    def values(self, first: Exact, last: Exact, most: int) -> list[Exact]:
        return self._law.values(first, last, most)

    def recurrence(self) -> Recurrence:
        return self._law.recurrence()

    def pgf(self, z: Exact) -> Exact:
        return self._law.pgf(z)

    def certified_sf(self, n: int) -> Real:
        return self._law.certified_sf(n)

    def certified_pmf(self, n: int) -> Real:
        return self._law.certified_pmf(n)
