"""A back end for Anthropic's memory tool, which keeps each file as a note."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

from anthropic.lib.tools import ToolError
from anthropic.tools.memory import BetaAbstractMemoryTool, BetaAsyncAbstractMemoryTool
from anthropic.types.beta import BetaCacheControlEphemeralParam
from anthropic.types.beta import BetaMemoryTool20250818CreateCommand as Create
from anthropic.types.beta import BetaMemoryTool20250818DeleteCommand as Delete
from anthropic.types.beta import BetaMemoryTool20250818InsertCommand as Insert
from anthropic.types.beta import BetaMemoryTool20250818RenameCommand as Rename
from anthropic.types.beta import BetaMemoryTool20250818StrReplaceCommand as StrReplace
from anthropic.types.beta import BetaMemoryTool20250818ViewCommand as View

from daybook_client.adapters.connection import connect
from daybook_client.adapters.folders import Folder, until_unraced
from daybook_client.adapters.memory_files import Files
from daybook_client.clients import Daybook
from daybook_client.errors import DaybookError

T = TypeVar("T")

DEFAULT_FOLDER = "claude-memory"


class DaybookMemoryTool(BetaAbstractMemoryTool):
    """`folder` of `space` is what Claude knows as /memories."""

    def __init__(
        self,
        client: Daybook | None = None,
        *,
        space: str = "personal",
        folder: str = DEFAULT_FOLDER,
        cache_control: BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._folder = Folder(connect(client), space=space, path=folder)

    def view(self, command: View) -> str:
        return self._run(Files.view, _field(command, "path", str), command.view_range)

    def create(self, command: Create) -> str:
        return self._run(Files.create, _field(command, "path", str), _field(command, "file_text", str))

    def str_replace(self, command: StrReplace) -> str:
        return self._run(Files.str_replace, *(_field(command, name, str) for name in ("path", "old_str", "new_str")))

    def insert(self, command: Insert) -> str:
        after, text = _field(command, "insert_line", int), _field(command, "insert_text", str)
        return self._run(Files.insert, _field(command, "path", str), after, text)

    def delete(self, command: Delete) -> str:
        return self._run(Files.delete, _field(command, "path", str))

    def rename(self, command: Rename) -> str:
        return self._run(Files.rename, _field(command, "old_path", str), _field(command, "new_path", str))

    def clear_all_memory(self) -> str:
        return self._run(Files.clear)

    def _run(self, command: Callable[..., str], *arguments: Any) -> str:
        try:
            return until_unraced(lambda: command(Files(self._folder), *arguments))
        except DaybookError as error:
            raise ToolError(f"memory: {error}") from error


class AsyncDaybookMemoryTool(BetaAsyncAbstractMemoryTool):
    def __init__(
        self,
        client: Daybook | None = None,
        *,
        space: str = "personal",
        folder: str = DEFAULT_FOLDER,
        cache_control: BetaCacheControlEphemeralParam | None = None,
    ) -> None:
        super().__init__(cache_control=cache_control)
        self._tool = DaybookMemoryTool(client, space=space, folder=folder)

    async def view(self, command: View) -> str:
        return await asyncio.to_thread(self._tool.view, command)

    async def create(self, command: Create) -> str:
        return await asyncio.to_thread(self._tool.create, command)

    async def str_replace(self, command: StrReplace) -> str:
        return await asyncio.to_thread(self._tool.str_replace, command)

    async def insert(self, command: Insert) -> str:
        return await asyncio.to_thread(self._tool.insert, command)

    async def delete(self, command: Delete) -> str:
        return await asyncio.to_thread(self._tool.delete, command)

    async def rename(self, command: Rename) -> str:
        return await asyncio.to_thread(self._tool.rename, command)

    async def clear_all_memory(self) -> str:
        return await asyncio.to_thread(self._tool.clear_all_memory)


def _field(command: object, name: str, kind: type[T]) -> T:
    """The SDK hands on what the model wrote without checking it."""
    value = getattr(command, name, None)
    if not isinstance(value, kind):
        raise ToolError(f"The parameter `{name}` is required, as {'an integer' if kind is int else 'text'}.")
    return value
