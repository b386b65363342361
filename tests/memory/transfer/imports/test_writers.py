from datetime import UTC, datetime

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memory.conversations.models import Message, Round, Stream, Thread
from memory.identity.access import Actor
from memory.index.entries import Trait
from memory.index.models import Passage
from memory.language.masking.credentials import SECRET_MASK
from memory.suppression.tombstones import suppress
from memory.transfer.imports import batches
from tests.memory.transfer.imports import samples
from tests.memory.transfer.imports.helpers import imported, stored
from tests.memory.transfer.imports.samples import array, lines, said, zipped


def counts(upload):
    return upload.status, upload.conversations, upload.messages, upload.known


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(batches, "BATCH_ITEMS", 2)


def test_a_transcript_becomes_rounds_in_an_archive(owner, small_batches):
    live = Stream.objects.create(space=owner.user.personal_space)
    data = lines(
        said("Be brief", role="system"),
        said("Hi", id=7, at="2024-03-02T09:14:00", metadata={"channel": "web"}),
        said("Hello", role="assistant"),
        said("Elsewhere", "c2", data_source="sales"),
        said("Bye"),
    )
    assert counts(imported(Actor(owner.user, timezone="Asia/Tokyo"), data)) == ("done", 2, 5, 0)
    assert stored("content", "round__index", "sequence", "thread__stream__data_source") == [
        ("Be brief", 1, 1, "unknown"),
        ("Hi", 1, 2, "unknown"),
        ("Hello", 1, 3, "unknown"),
        ("Bye", 2, 4, "unknown"),
        ("Elsewhere", 1, 1, "sales"),
    ]
    assert stored("at")[1:4] == [datetime(2024, 3, 2, 0, 14, tzinfo=UTC)] * 3
    assert stored("source_id", "metadata")[1] == ("7", {"channel": "web"})
    assert not live.threads.exists()
    assert not Thread.objects.filter(ended_at=None).exists()


@pytest.mark.parametrize(
    ("data", "kind", "conversations", "messages"),
    [
        (array(samples.chatgpt_exchange("a"), samples.chatgpt_exchange("b")), "chatgpt", 2, 4),
        (
            zipped(
                {
                    "conversations-000.json": array(samples.chatgpt_exchange("a")),
                    "conversations-001.json": array(samples.chatgpt_exchange("b")),
                    "user.json": '{"id": "user-1"}',
                    "file-1-attached.jsonl": lines(said("Not mine")),
                    "file-2-attached.md": "# Not a note",
                    "__MACOSX/._conversations-000.json": b"\0\5",
                }
            ),
            "chatgpt",
            2,
            4,
        ),
        (array(samples.claude(samples.claude_message("1", "human", "Which flour?", 1))), "claude", 1, 1),
        (zipped({".claude/projects/shop/s1.jsonl": lines(samples.event("user", "Hi", uuid="1"))}), "claude-code", 1, 1),
        (lines("not JSON", said("Hi")), "transcript", 1, 1),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_format_is_told_by_content_and_adds_nothing_the_second_time(owner, data, kind, conversations, messages):
    first = imported(owner, data, "misleading.csv")
    assert (first.format, *counts(first)) == (kind, "done", conversations, messages, 0)
    rounds = Round.objects.count()
    assert counts(imported(owner, data)) == ("done", 0, 0, messages)
    assert (Message.objects.count(), Round.objects.count()) == (messages, rounds)


def test_a_damaged_file_of_a_split_export_is_reported(owner):
    export = {
        "conversations-000.json": '[{"title": "Tr',
        "conversations-001.json": array(samples.chatgpt_exchange("b")),
    }
    upload = imported(owner, zipped(export))
    assert (upload.messages, upload.errors[0]["place"]) == (2, "conversations-000.json, record 1")


def test_with_no_ids_what_was_said_twice_is_kept_twice_and_no_more(owner, small_batches):
    talk = [said(text) for text in ["ok", "Sure?", "Really?", "ok", "ok"]]
    imported(owner, lines(*talk))
    assert counts(imported(owner, lines(*talk))) == ("done", 0, 0, 5)
    assert counts(imported(owner, lines(*talk, said("ok")))) == ("done", 0, 1, 5)
    assert stored() == ["ok", "Sure?", "Really?", "ok", "ok", "ok"]


def test_an_id_with_other_content_or_in_another_conversation_is_another_message(owner):
    imported(owner, lines(said("A", id="1"), said("A", id="1"), said("B", id="1"), said("A", "c2", id="1")))
    assert stored() == ["A", "B", "A"]


def test_one_file_goes_into_each_space_apart(owner, teammate, team):
    for actor, space in [(owner, None), (teammate, None), (owner, "team")]:
        assert imported(actor, lines(said("Hi")), space=space).messages == 1
    assert imported(teammate, lines(said("Hi")), space="team").messages == 0


def test_what_was_erased_does_not_come_back(owner):
    data = lines(said("Keep"), said("Forget"))
    imported(owner, data)
    erased = Message.objects.get(content="Forget")
    suppress(erased.space_id, "message", [erased.fingerprint])
    erased.delete()
    imported(owner, data)
    assert stored() == ["Keep"]


def test_limits_are_those_of_the_api_and_the_rest_goes_in(owner, settings):
    settings.DAYBOOK_MAX_TEXT_BYTES = 100
    bad = [
        said("x" * 101),
        said("a\0b"),
        '{"conversation": "c1", "content": "\\ud83d"}',
        said("x", role="robot"),
        said("x", "c" * 201),
        said("x", metadata={"a": {"b": 1}}),
        '{"conversation": "c1", "content": "x", "metadata": {"\\u0000": NaN}}',
        said({"text": 1}),
        {"conversation": "c1"},
    ]
    upload = imported(owner, lines(said("<|endoftext|>"), *bad, said("Last")))
    assert (upload.status, stored()) == ("done", ["<|endoftext|>", "Last"])
    causes = ["limit of 100", "NUL", "surrogate", "role", "conversation", "metadata", "metadata", "content", "content"]
    for number, (cause, error) in enumerate(zip(causes, upload.errors, strict=True), start=2):
        assert error["place"] == f"line {number}"
        assert cause in error["message"]


def test_a_file_of_nothing_but_errors_fails_and_lists_only_the_first(owner):
    upload = imported(owner, lines(*[said("x", at="soon")] * 201))
    assert (upload.status, upload.error_count, len(upload.errors)) == ("failed", 201, 200)


def test_secrets_are_masked_in_messages_and_titles(owner):
    secret = "My password is hunter2"
    imported(owner, array(samples.chatgpt_exchange("a", secret) | {"title": secret}))
    assert stored("content", "thread__title")[0] == (f"My password is {SECRET_MASK}",) * 2


def test_tool_results_and_entities_are_read_as_in_a_live_round(owner):
    result = {"type": "tool_result", "tool_use_id": "t1", "content": "42"}
    imported(owner, lines(said("Count the rows of `order_items`"), said([result])))
    assert stored("role", "round__entities") == [("user", ["order_items"]), ("tool", ["order_items"])]


def test_a_long_exchange_is_split_at_the_limit_of_a_round(owner):
    imported(owner, lines(said("Go"), *[said("Step", role="assistant")] * 200))
    assert stored("round__index") == [1] * 200 + [2]


@pytest.mark.parametrize(
    ("names", "me", "own", "errors"),
    [
        (["Mei", "Ken"], "mei", [True, False], 0),
        (["Jose\u0301", "Jose"], "José", [True, False], 0),
        (["Mei", "Ken"], "", [False, False], 0),
        (["Mei", "Owner"], "", [False, True], 0),
        (["Mei", "Mei"], "", [True, True], 0),
        (["Mei", "Ken"], "May", [False, False], 1),
        ([*"ABCDEFGHIJK", "Mei"], "Mei", [False] * 11 + [True], 0),
    ],
)
def test_only_the_importers_messages_are_their_own(owner, names, me, own, errors):
    upload = imported(owner, lines(*[said("Hi", speaker=name) for name in names]), me=me)
    assert (stored("own"), upload.error_count) == (own, errors)
    assert [bool(passage.traits & Trait.OWN) for passage in Passage.objects.order_by("position")] == own


def test_queries_do_not_grow_with_messages(owner):
    def queries(count):
        with CaptureQueriesContext(connection) as captured:
            imported(owner, lines(*[said("Hi", f"{count}-{index}") for index in range(count)]))
        return len(captured)

    queries(1)
    assert queries(2) == queries(20)
