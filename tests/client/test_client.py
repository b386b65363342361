import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime

import httpx
import pytest
from openai.types.chat import ChatCompletionMessage

from daybook_client import AsyncDaybook, Daybook, DaybookError, Unreachable, clients
from memory.identity.applications.services import create_application
from memory.identity.keys import create_key
from memory.notes.models import Note
from reflection.signals.services import create_signal


def test_an_agents_whole_loop(daybook, owner):
    note = daybook.write_note("# Tea\nSteep for three minutes.", title="Brewing", tags=["always-load"])
    daybook.edit_note(note["id"], "append", "Use soft water.")
    assert daybook.update_note(note["id"], title="Steeping", version=2)["version"] == 3
    session = daybook.start_session()
    assert "soft water" in session["text"]
    messages = [
        {"role": "user", "content": "Which oolong?"},
        ChatCompletionMessage(role="assistant", content="Dong Ding."),
    ]
    daybook.record_round(messages, data_source="shop", at=datetime.now(UTC), receipts=[session["receipt"]])
    assert daybook.end_conversation(data_source="shop")["rounds"] == 1
    assert "Dong Ding" in daybook.history(data_source="shop")["text"]
    assert "Dong Ding" in daybook.context("oolong", data_source="shop")["text"]
    assert "Dong Ding" in daybook.recall("oolong")["text"]
    assert [hit["id"] for hit in daybook.search("steep", kinds=["note"])] == [daybook.read_note(note["id"])["id"]]
    daybook.forget(daybook.remember("The shop closes on Mondays.")["id"])
    daybook.trash_note(note["id"])
    signal = str(create_signal(owner, text="Order more.").id)
    acts = (daybook.snooze_signal, daybook.complete_signal, daybook.dismiss_signal)
    assert [act(signal)["status"] for act in acts] == ["snoozed", "done", "dismissed"]
    assert daybook.memories() == daybook.notes() == daybook.signals() == daybook.projects() == []


def test_it_looks_back_to_a_day_or_a_moment(daybook):
    text = daybook.remember("The shop closes on Mondays.", at="2026-03-02T12:00Z", metadata={"shop": 1})["text"]
    for as_of, known in [(date(2026, 3, 2), True), (datetime(2026, 3, 2, 11, tzinfo=UTC), False)]:
        assert (text in daybook.recall("closes on Mondays", as_of=as_of)["text"]) == known
        assert (text in daybook.context("closes on Mondays", as_of=as_of)["text"]) == known
        assert len(daybook.memories(as_of=as_of, doubted=False, metadata={"shop": 1})) == known


def test_the_async_client_walks_every_page(live_server, owner, monkeypatch):
    monkeypatch.setattr(clients, "PAGE_SIZE", 2)
    key = create_key(owner, name="async", scope="write").secret

    async def use():
        async with AsyncDaybook(live_server.url, key) as daybook:
            await asyncio.gather(*(daybook.request("post", "/projects", path=path) for path in "abcde"))
            return await daybook.projects()

    with ThreadPoolExecutor(1) as elsewhere:  # Playwright may have left a loop running on this thread.
        assert [project["path"] for project in elsewhere.submit(asyncio.run, use()).result()] == list("abcde")


def test_a_retry_after_a_lost_reply_writes_once(daybook, monkeypatch):
    send, sent = daybook._http.request, []

    def lose_the_first_reply(**request):
        sent.append(send(**request))
        if len(sent) == 1:
            raise httpx.ReadTimeout("lost")
        return sent[-1]

    monkeypatch.setattr(daybook._http, "request", lose_the_first_reply)
    assert daybook.write_note("Once.")["id"] == str(Note.objects.get().id)
    assert len(sent) == 2


def test_an_evidence_run_is_never_paid_for_twice(down, monkeypatch):
    sent = []

    def lose_the_reply(**request):
        sent.append(request)
        raise httpx.ReadTimeout("lost")

    with Daybook() as daybook, pytest.raises(Unreachable):
        monkeypatch.setattr(daybook._http, "request", lose_the_reply)
        daybook.evidence("Who agreed?")
    assert len(sent) == 1


@pytest.mark.parametrize(
    ("user", "header"),
    [
        ("a@b c", "a@b c"),
        ("", ""),
        ("茶", "UTF-8''%E8%8C%B6"),
        ("a ", "UTF-8''a%20"),
        ("utf-8''", "UTF-8''utf-8%27%27"),
    ],
)
def test_any_user_id_fits_in_the_header(down, monkeypatch, user, header):
    with Daybook(user=user) as daybook:
        monkeypatch.setattr(daybook, "_attempt", lambda request: request["headers"])
        assert daybook.me()["Daybook-User"] == header.encode()


def test_a_refusal_carries_the_apis_error(daybook):
    with pytest.raises(DaybookError) as refusal:
        daybook.search("tea", limit=0)
    assert (refusal.value.status, refusal.value.code, list(refusal.value.details)) == (400, "invalid", ["limit"])


def test_a_server_that_is_down_is_never_an_empty_result():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(Unreachable):
            Daybook(f"http://127.0.0.1:{closed.getsockname()[1]}", "dbk_key", retries=0).search("tea")


def test_one_client_acts_for_many_users(live_server, tenant_admin):
    application = create_application(tenant_admin, name="Bot")
    with Daybook(
        live_server.url, create_key(tenant_admin, name="bot", scope="delegate", application=application.id).secret
    ) as bot:
        assert [bot.for_user(name).me()["username"] for name in ("小林", "a/b")] == ["小林", "a/b"]
