from collections.abc import Callable
from typing import Generic, ParamSpec

P = ParamSpec("P")


class Parts(Generic[P]):
    """A place on a page that other subjects add to. Each function returns rendered HTML, or "" to stay away."""

    def __init__(self) -> None:
        self._parts: list[tuple[int, Callable[P, str]]] = []

    def __call__(self, order: int) -> Callable[[Callable[P, str]], Callable[P, str]]:
        def register(part: Callable[P, str]) -> Callable[P, str]:
            self._parts.append((order, part))
            self._parts.sort(key=lambda entry: entry[0])
            return part

        return register

    def render(self, *args: P.args, **kwargs: P.kwargs) -> list[str]:
        return [html for _order, part in self._parts if (html := part(*args, **kwargs))]
