import json

import pytest

from memory.conversations.items import add_items, list_items
from memory.conversations.models import Message, Round
from memory.conversations.recording import record_round
from memory.conversations.services import set_outcome
from memory.core.errors import Invalid, TooLarge
from memory.erasure.items import clear_items, pop_item
from memory.erasure.services import erase_memory, erase_message
from memory.jobs import runner
from memory.memories.models import Memory

pytestmark = pytest.mark.django_db

SAID = [
    {"role": "user", "content": "I am allergic to peanuts."},
    {"type": "reasoning", "summary": [{"type": "summary_text", "text": "So no peanuts."}]},
    {"role": "assistant", "content": [{"type": "output_text", "text": "Noted."}]},
]


def test_an_erased_message_leaves_the_items(owner):
    add_items(owner, items=SAID)
    erase_message(owner, message_id=Message.objects.get(role="user").id)
    assert list_items(owner) == [{"role": "assistant", "content": "Noted."}]


def test_an_erased_memory_leaves_the_items(owner):
    add_items(owner, items=SAID)
    runner.run_to_end("reflect")
    erase_memory(owner, memory_id=Memory.objects.get().id)
    assert [item["role"] for item in list_items(owner)] == ["user", "assistant"]
    assert "peanuts" not in str(list_items(owner))


def test_an_error_gives_no_items_and_is_cleared(owner):
    add_items(owner, items=SAID)
    set_outcome(owner, round_id=Round.objects.get().id, outcome="error")
    assert (list_items(owner), pop_item(owner)) == ([], None)
    clear_items(owner)
    assert not Round.objects.exists()


def test_secrets_are_masked_in_items(owner):
    call = {"type": "function_call", "call_id": "c", "name": "login", "arguments": '{"password": "hunter2-x9"}'}
    add_items(owner, items=[call, {"type": "new_kind", "headers": {"password": "hunter2-x9"}}])
    call, other = list_items(owner)
    assert json.loads(call["arguments"]) == other["headers"] == {"password": "[masked secret]"}


def test_a_plain_round_is_replayed_and_popped(owner):
    call = {"id": "c", "function": {"name": "look", "arguments": "{}"}}
    said = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Looking.", "tool_calls": [call]}]
    record_round(owner, messages=said)
    assert pop_item(owner) == {"type": "function_call", "call_id": "c", **call["function"]}
    assert list_items(owner) == [said[0], {"role": "assistant", "content": "Looking."}]


def test_a_long_batch_is_split_and_a_bad_one_stores_nothing(owner, settings):
    settings.DAYBOOK_MAX_ROUND_MESSAGES, settings.DAYBOOK_MAX_TEXT_BYTES = 2, 100
    items = [{"role": role, "content": "Hello"} for role in ("user", "assistant", "assistant", "user")]
    for bad in ("\0", "\ud800", json.loads("[" * 70 + "]" * 70), "x" * 101):
        with pytest.raises((Invalid, TooLarge)):
            add_items(owner, items=[*items, {"role": "user", "content": bad}])
    assert add_items(owner, items=items) == 3
    assert list_items(owner) == items
