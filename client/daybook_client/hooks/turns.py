"""Gathers a session's prompts, receipts and replies into rounds, in the spool."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from typing import Any
from uuid import uuid4

from daybook_client.hooks import spool
from daybook_client.hooks.spool import Spool

DATA_SOURCE = "claude-code"
LONGEST_MESSAGE = 250_000  # Characters, which fit the server's 1 MB in any script.
MOST_MESSAGES = 50  # Waiting for one reply; well within the server's limits on messages and receipts.


@dataclass
class Session:
    id: str
    project: str | None = None
    context_receipt: str | None = None
    prompt_id: str = ""
    # Of the turn under way. A prompt that was interrupted or queued shares the next reply.
    at: str | None = None
    messages: list[dict[str, str]] = field(default_factory=list)
    receipts: list[str] = field(default_factory=list)


def add_prompt(url: str, session_id: str, project: str | None, *, text: str, role: str, prompt_id: str | None) -> None:
    with _changing(url, session_id) as (waiting, session):
        if len(session.messages) >= MOST_MESSAGES:
            _close_turn(waiting, session)
        session.project, session.prompt_id = project, prompt_id or uuid4().hex
        session.at = session.at or _now()
        session.messages += _messages(role, text, session.prompt_id)


def add_reply(url: str, session_id: str, project: str | None, *, text: str) -> None:
    """Its id follows from the prompt's, so that the server knows a reply that is reported twice."""
    with _changing(url, session_id) as (waiting, session):
        session.project = project
        session.messages += _messages("assistant", text, f"{session.prompt_id or session.id}-reply")
        _close_turn(waiting, session)


def cite(url: str, session_id: str, receipt: str, *, for_every_turn: bool) -> None:
    with _changing(url, session_id) as (_waiting, session):
        if for_every_turn:
            session.context_receipt = receipt
        else:
            session.receipts.append(receipt)


def end(url: str, session_id: str) -> None:
    with spool.opened(url) as waiting:
        _end(waiting, session_id)


def end_abandoned(url: str) -> None:
    """A host that is killed runs no hook."""
    with spool.opened(url) as waiting:
        for session_id in waiting.abandoned_sessions():
            _end(waiting, session_id)


def storable(text: str) -> str:
    return text.encode(errors="replace").decode().replace("\0", "")


@contextmanager
def _changing(url: str, session_id: str) -> Iterator[tuple[Spool, Session]]:
    with spool.opened(url) as waiting:
        session = _load(waiting, session_id)
        yield waiting, session
        waiting.save_session(session_id, asdict(session))


def _load(waiting: Spool, session_id: str) -> Session:
    return Session(**{**waiting.session(session_id), "id": session_id})


def _end(waiting: Spool, session_id: str) -> None:
    session = _load(waiting, session_id)
    _close_turn(waiting, session)
    waiting.add("/conversations/end", _address(session))
    waiting.forget_session(session_id)


def _close_turn(waiting: Spool, session: Session) -> None:
    if session.messages:
        receipts = [receipt for receipt in (session.context_receipt, *session.receipts) if receipt]
        turn = {"messages": session.messages, "project": session.project, "receipts": receipts}
        waiting.add("/rounds", {**_address(session), **turn, "at": session.at or _now()})
    session.at, session.messages, session.receipts = None, [], []


def _address(session: Session) -> dict[str, Any]:
    return {"data_source": DATA_SOURCE, "conversation": session.id}


def _messages(role: str, text: str, message_id: str) -> list[dict[str, str]]:
    text = storable(text) if text.strip() else ""
    return [
        {"role": role, "content": text[at : at + LONGEST_MESSAGE], "id": f"{message_id}+{at}" if at else message_id}
        for at in range(0, len(text), LONGEST_MESSAGE)
    ]


def _now() -> str:
    return datetime.now(UTC).isoformat()
