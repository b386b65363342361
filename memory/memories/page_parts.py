"""Other subjects add cards and buttons to a memory's page. Each function returns rendered HTML, or "" to stay away."""

from collections.abc import Callable

from django.http import HttpRequest

from memory.access import Actor
from memory.memories.models import Memory

Part = Callable[[HttpRequest, Actor, Memory], str]


class Parts:
    def __init__(self) -> None:
        self._parts: list[tuple[int, Part]] = []

    def __call__(self, order: int) -> Callable[[Part], Part]:
        def register(part: Part) -> Part:
            self._parts.append((order, part))
            return part

        return register

    def render(self, request: HttpRequest, actor: Actor, memory: Memory) -> list[str]:
        return [part(request, actor, memory) for _order, part in sorted(self._parts, key=lambda entry: entry[0])]


memory_panel = Parts()
memory_button = Parts()
