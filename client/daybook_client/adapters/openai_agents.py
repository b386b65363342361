"""A session of the OpenAI Agents SDK, kept as the rounds of one conversation."""

import asyncio
from typing import Any

from agents.items import TResponseInputItem
from agents.memory import SessionSettings, await_session_mutation, coerce_session_settings, resolve_session_limit

from daybook_client.adapters.connection import connect
from daybook_client.calls import given
from daybook_client.clients import Daybook
from daybook_client.shapes import Metadata

_ITEMS = "/conversations/items"


class DaybookSession:
    """`session_id` names the conversation. `project` and `metadata` label its rounds."""

    def __init__(
        self,
        session_id: str,
        client: Daybook | None = None,
        *,
        data_source: str = "openai-agents",
        project: str | None = None,
        metadata: Metadata | None = None,
        session_settings: SessionSettings | dict[str, Any] | None = None,
    ) -> None:
        self.session_id = session_id
        self.session_settings: SessionSettings | None = coerce_session_settings(session_settings or {})
        self._client = connect(client)
        self._data_source = data_source
        self._labels = given(project=project, metadata=metadata)

    async def get_items(self, limit: int | None = None) -> list[TResponseInputItem]:
        limit = resolve_session_limit(limit, self.session_settings)
        reply = await self._send("GET", _ITEMS, **({} if limit is None else {"last": max(limit, 0)}))
        items: list[TResponseInputItem] = reply["items"]
        return items

    async def add_items(self, items: list[TResponseInputItem]) -> None:
        if items:
            await await_session_mutation(self._send("POST", _ITEMS, items=items, **self._labels))

    async def pop_item(self) -> TResponseInputItem | None:
        reply = await await_session_mutation(self._send("POST", f"{_ITEMS}/pop"))
        item: TResponseInputItem | None = reply["item"]
        return item

    async def clear_session(self) -> None:
        """What Daybook has learned from the conversation stays."""
        await await_session_mutation(self._send("DELETE", _ITEMS))

    async def _send(self, method: str, path: str, **fields: Any) -> Any:
        fields |= {"data_source": self._data_source, "conversation": self.session_id}
        return await asyncio.to_thread(self._client.request, method, path, **fields)
