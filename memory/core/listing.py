from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar, overload

from django.db.models import Model, QuerySet

M = TypeVar("M", bound=Model)
T = TypeVar("T")


@dataclass(frozen=True)
class Listing(Sequence[T], Generic[M, T]):
    """A listing wraps rows that are costly to describe, and describes only the page that is read."""

    rows: QuerySet[M]
    describe: Callable[[list[M]], list[T]]

    def __len__(self) -> int:
        return self.rows.count()

    @overload
    def __getitem__(self, page: int) -> T: ...
    @overload
    def __getitem__(self, page: slice) -> list[T]: ...
    def __getitem__(self, page: int | slice) -> T | list[T]:
        if isinstance(page, int):
            return self.describe([self.rows[page]])[0]
        return self.describe(list(self.rows[page]))
