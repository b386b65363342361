"""A LangGraph store, kept as one note for each item."""

import asyncio
from collections.abc import Iterable
from datetime import datetime
from functools import partial
from itertools import takewhile
from typing import Any

from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    ListNamespacesOp,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    validate_op_namespace,
)

from daybook_client.adapters import store_filters, store_notes
from daybook_client.adapters.connection import connect
from daybook_client.adapters.folders import Folder, until_unraced
from daybook_client.adapters.store_notes import Namespace
from daybook_client.clients import Daybook
from daybook_client.shapes import Note

Address = tuple[Namespace, str]

MOST_HITS = 100


class DaybookStore(BaseStore):
    def __init__(self, client: Daybook | None = None, *, space: str = "personal", folder: str = "langgraph") -> None:
        self._folder = Folder(connect(client), space=space, path=folder)

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """As in LangGraph's own stores, reads come before the batch's writes, and an item's last write wins."""
        ops = list(ops)
        for op in ops:
            validate_op_namespace(op)
        results = [self._read(op) for op in ops]
        for put in {(op.namespace, op.key): op for op in ops if isinstance(op, PutOp)}.values():
            until_unraced(partial(self._put, put))
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def _read(self, op: Op) -> Result:
        match op:
            case GetOp():
                return self._get((op.namespace, op.key))
            case SearchOp():
                return self._search(op)
            case ListNamespacesOp():
                return self._list_namespaces(op)
            case PutOp():
                return None
        raise ValueError(f"Unknown operation type: {type(op)}")

    def _get(self, address: Address) -> Item | None:
        note = self._folder.get(store_notes.path_of(*address))
        return Item(**_fields(address, note)) if note else None

    def _put(self, op: PutOp) -> None:
        path = store_notes.path_of(op.namespace, op.key)
        note = self._folder.get(path)
        if op.value is None:
            if note:
                self._folder.trash(note)
            return
        body = store_notes.body_of(op.value)
        metadata = store_notes.metadata_of(self._folder.path, op.namespace, op.key, indexed=op.index not in (False, []))
        if note:
            note = self._folder.replace(note, body, metadata=metadata)
        else:
            note = self._folder.create(path, body, metadata=metadata)
        if note["body"] != body and store_notes.read_value(note["body"]) is None:
            # A mask ended inside an escape such as \", and broke the JSON.
            self._folder.replace(note, store_notes.body_of(op.value, escapes=store_notes.MASKABLE))

    def _search(self, op: SearchOp) -> list[SearchItem]:
        scores = self._rank(op.query, op.namespace_prefix) if op.query and op.query.strip() else {}
        page = slice(op.offset, op.offset + op.limit)
        if not op.filter and page.stop <= len(scores):
            # The hits fill the page, so the rest of the namespace needn't be read.
            notes = {address: self._folder.get(store_notes.path_of(*address)) for address in list(scores)[page]}
            return [SearchItem(**_fields(at, note), score=scores[at]) for at, note in notes.items() if note]
        listed = self._under(op.namespace_prefix)
        order = [address for address in dict.fromkeys([*scores, *listed]) if address in listed]
        items = [SearchItem(**_fields(address, listed[address]), score=scores.get(address)) for address in order]
        return [item for item in items if store_filters.has_fields(item.value, op.filter or {})][page]

    def _rank(self, query: str, prefix: Namespace) -> dict[Address, float]:
        """Best first."""
        folder, scores = self._folder, dict[Address, float]()
        scope = store_notes.scope(folder.path, prefix)
        for hit in folder.client.search(query, limit=MOST_HITS, space=folder.space, kinds=["note"], metadata=scope):
            if address := store_notes.address_of(folder.relative(hit["path"] or ""), hit["metadata"]):
                scores.setdefault(address, hit["score"])
        return scores

    def _list_namespaces(self, op: ListNamespacesOp) -> list[Namespace]:
        conditions = op.match_conditions or ()
        prefix = next((condition.path for condition in conditions if condition.match_type == "prefix"), ())
        found = {
            namespace[: op.max_depth]
            for namespace, _key in self._under(tuple(takewhile(lambda label: label != "*", prefix)))
            if all(store_filters.is_within(namespace, condition) for condition in conditions)
        }
        return sorted(found)[op.offset : op.offset + op.limit]

    def _under(self, prefix: Namespace) -> dict[Address, Note]:
        """By namespace, then oldest first."""
        found = [
            (address, note)
            for path, note in self._folder.under(store_notes.folder_of(prefix)).items()
            if (address := store_notes.address_of(path, note["metadata"]))
        ]
        return dict(sorted(found, key=lambda pair: (pair[0][0], datetime.fromisoformat(pair[1]["created_at"]))))


def _fields(address: Address, note: Note) -> dict[str, Any]:
    return {
        "namespace": address[0],
        "key": address[1],
        "value": store_notes.value_of(note),
        "created_at": datetime.fromisoformat(note["created_at"]),
        "updated_at": datetime.fromisoformat(note["updated_at"]),
    }
