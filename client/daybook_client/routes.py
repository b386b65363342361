import json
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, Literal, Unpack
from urllib.parse import quote

from daybook_client import shapes
from daybook_client.calls import Call, endpoint, given


class Routes:
    """The routes that agents use, with the API's own field names. `request` reaches any other."""

    @endpoint
    def request(self, method: str, path: str, /, *, idempotency_key: str | None = None, **fields: Any) -> Call[Any]:
        """Unlike the other methods, it sends None as null."""
        return Call(method.upper(), path, fields, idempotency_key=idempotency_key)

    @endpoint
    def list_all(self, path: str, /, **filters: Any) -> Call[list[Any]]:
        return Call("GET", path, given(**filters), all_pages=True)

    @endpoint
    def me(self) -> Call[shapes.Me]:
        return Call("GET", "/me")

    @endpoint
    def status(self) -> Call[shapes.Status]:
        return Call("GET", "/status")

    @endpoint
    def start_session(self, *, project: str | None = None, max_tokens: int | None = None) -> Call[shapes.Session]:
        return Call("POST", "/sessions/start", given(project=project, max_tokens=max_tokens))

    @endpoint
    def context(
        self,
        query: str,
        *,
        conversation: str | None = None,
        max_tokens: int | None = None,
        timeout_ms: int | None = None,
        **filters: Unpack[shapes.RecallFilters],
    ) -> Call[shapes.Context]:
        """Profile, due signals, history and recall for one turn, in one budget."""
        options = given(conversation=conversation, max_tokens=max_tokens, timeout_ms=timeout_ms)
        return Call("POST", "/context", given(query=query, **filters) | options)

    @endpoint
    def recall(
        self, query: str, *, max_tokens: int | None = None, **filters: Unpack[shapes.RecallFilters]
    ) -> Call[shapes.Recalled]:
        return Call("POST", "/recall", given(query=query, max_tokens=max_tokens, **filters))

    @endpoint
    def search(
        self, query: str, *, limit: int | None = None, thorough: bool | None = None, **filters: Unpack[shapes.Filters]
    ) -> Call[shapes.Hits]:
        return Call("POST", "/search", given(query=query, limit=limit, thorough=thorough, **filters), read=_hits)

    @endpoint
    def evidence(self, /, question: str, **fields: Any) -> Call[dict[str, Any]]:
        return Call("POST", "/evidence", given(question=question, **fields), repeatable=False)

    @endpoint
    def record_round(
        self, messages: Sequence[object], *, idempotency_key: str | None = None, **fields: Unpack[shapes.RoundFields]
    ) -> Call[shapes.Recorded]:
        """`messages` are dicts, or the OpenAI or Anthropic SDK's own objects."""
        return Call("POST", "/rounds", given(messages=messages, **fields), idempotency_key=idempotency_key)

    @endpoint
    def history(self, *, max_tokens: int | None = None, **address: Unpack[shapes.Address]) -> Call[shapes.History]:
        return Call("POST", "/history", given(max_tokens=max_tokens, **address))

    @endpoint
    def end_conversation(self, **address: Unpack[shapes.Address]) -> Call[Mapping[str, int]]:
        """Has Daybook reflect on it now, and not when it goes quiet."""
        return Call("POST", "/conversations/end", given(**address))

    @endpoint
    def remember(self, text: str, **fields: Unpack[shapes.MemoryFields]) -> Call[shapes.Memory]:
        return Call("POST", "/memories", given(text=text, **fields))

    @endpoint
    def memories(
        self, /, *, metadata: shapes.Metadata | None = None, **filters: str | bool | date | None
    ) -> Call[list[shapes.Memory]]:
        as_json = json.dumps(dict(metadata)) if metadata else None
        return Call("GET", "/memories", given(metadata=as_json, **filters), all_pages=True)

    @endpoint
    def forget(self, memory_id: str) -> Call[None]:
        """Moves it to the trash."""
        return Call("DELETE", _path("memories", memory_id))

    @endpoint
    def notes(
        self, *, space: str | None = None, tag: str | None = None, path: str | None = None
    ) -> Call[list[shapes.Note]]:
        return Call("GET", "/notes", given(space=space, tag=tag, path=path), all_pages=True)

    @endpoint
    def read_note(self, note_id: str) -> Call[shapes.Note]:
        return Call("GET", _path("notes", note_id))

    @endpoint
    def write_note(self, body: str, **fields: Unpack[shapes.NoteFields]) -> Call[shapes.Note]:
        return Call("POST", "/notes", given(body=body, **fields))

    @endpoint
    def update_note(
        self, note_id: str, *, version: int | None = None, body: str | None = None, **fields: Unpack[shapes.NoteFields]
    ) -> Call[shapes.Note]:
        return Call("PATCH", _path("notes", note_id), given(version=version, body=body, **fields))

    @endpoint
    def edit_note(
        self,
        note_id: str,
        op: Literal["append", "prepend", "replace_section", "find_replace"],
        text: str,
        *,
        section: str | None = None,
        find: str | None = None,
    ) -> Call[shapes.Note]:
        return Call("POST", _path("notes", note_id, "edit"), given(op=op, text=text, section=section, find=find))

    @endpoint
    def trash_note(self, note_id: str) -> Call[None]:
        return Call("DELETE", _path("notes", note_id))

    @endpoint
    def signals(self, *, status: str | None = None, kind: str | None = None) -> Call[list[shapes.Signal]]:
        return Call("GET", "/signals", given(status=status, kind=kind), all_pages=True)

    @endpoint
    def complete_signal(self, signal_id: str) -> Call[shapes.Signal]:
        return Call("POST", _path("signals", signal_id, "done"))

    @endpoint
    def snooze_signal(self, signal_id: str, *, days: int | None = None) -> Call[shapes.Signal]:
        return Call("POST", _path("signals", signal_id, "snooze"), given(days=days))

    @endpoint
    def dismiss_signal(self, signal_id: str) -> Call[shapes.Signal]:
        return Call("POST", _path("signals", signal_id, "dismiss"))

    @endpoint
    def projects(self, *, space: str | None = None) -> Call[list[shapes.Project]]:
        return Call("GET", "/projects", given(space=space), all_pages=True)


def _hits(reply: dict[str, Any]) -> shapes.Hits:
    hits = shapes.Hits(reply["results"])
    hits.degraded = reply.get("degraded", False)
    return hits


def _path(*parts: str) -> str:
    return "".join(f"/{quote(str(part), safe='')}" for part in parts)
