import asyncio
import json
import random

import pytest
from agents import Agent, RunConfig, Runner, SQLiteSession, function_tool
from agents.memory import Session
from agents.testing import ScriptedModel, assistant_message, function_call

from daybook_client import AsyncDaybook
from daybook_client.adapters.openai_agents import DaybookSession
from memory.conversations.models import Round, Stream
from memory.jobs import runner

TEXTS = ["", " padded \r\n", "会议在周五", "<b>&amp;</b>", '{"a": 1}', "🙂\u2028e\u0301"]


def random_item(rng):
    text = rng.choice(TEXTS)
    parts = [{"type": "output_text", "text": text, "annotations": []}, {"type": "refusal", "refusal": "No."}]
    image = {"type": "input_image", "image_url": "data:image/png;base64," + "A" * 600 + "/AIza" + "b1" * 20}
    return rng.choice(
        [
            {"role": rng.choice(["user", "developer", "assistant"]), "content": text},
            {"role": "user", "content": [{"type": "input_text", "text": text}, image], "provider_data": {"z": 1.0}},
            {"id": "msg_1", "type": "message", "role": "assistant", "status": "completed", "content": parts},
            {"type": "function_call", "call_id": "c1", "name": "look", "arguments": json.dumps({"q": text})},
            {"type": "function_call_output", "call_id": "c1", "output": text},
            {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "gAAAA-b_c=="},
            {"type": "mcp_list_tools", "tools": [{"name": text, "description": None, "big": 2**70}]},
        ]
    )


def test_random_operations_match_sqlite_session(daybook):
    async def compare():
        rng = random.Random(8)
        pairs = [(DaybookSession(name, daybook), SQLiteSession(name)) for name in ("a/b ?", "A/b ?")]
        for _ in range(120):
            ours, theirs = rng.choice(pairs)
            items = [random_item(rng) for _ in range(rng.randrange(6))]
            operations = [("add_items", items), ("pop_item",), ("get_items", rng.choice([None, 0, 1, 3, 99]))]
            name, *arguments = rng.choices([*operations, ("clear_session",)], [6, 8, 6, 1])[0]
            results = [json.dumps(await getattr(session, name)(*arguments)) for session in (ours, theirs)]
            assert results[0] == results[1], name
        for ours, theirs in pairs:
            assert await ours.get_items() == await theirs.get_items()
            theirs.close()

    asyncio.run(compare())


def test_a_run_is_replayed_searched_and_learned_from(daybook):
    @function_tool
    def menu() -> str:
        return "satay, pho"

    def converse(session):
        replies = [[function_call("menu", {}, call_id="c1")], [assistant_message("Have the pho.")]]
        agent = Agent(name="Waiter", model=ScriptedModel([*replies, [assistant_message("Enjoy.")]]), tools=[menu])
        for said in ("I am allergic to peanuts. What can I eat?", "Thanks."):
            asyncio.run(Runner.run(agent, said, session=session, run_config=RunConfig(tracing_disabled=True)))
        return asyncio.run(session.get_items())

    session, reference = DaybookSession("dinner", daybook), SQLiteSession("dinner")
    assert isinstance(session, Session)
    assert converse(session) == converse(reference)
    reference.close()
    assert daybook.search("pho", kinds=["message"])[0]["text"] == "Have the pho."
    daybook.end_conversation(data_source="openai-agents", conversation="dinner")
    runner.run_to_end("reflect")
    assert any("peanuts" in memory["text"] for memory in daybook.memories())
    asyncio.run(session.clear_session())
    assert not Stream.objects.exists()
    assert any("peanuts" in memory["text"] for memory in daybook.memories())


def test_a_popped_item_leaves_search_and_history(daybook):
    session = DaybookSession("chat", daybook, session_settings={"limit": 1})
    items = [{"role": "user", "content": "Which tea?"}, {"role": "assistant", "content": "Try `oolong`."}]
    asyncio.run(session.add_items(items))
    assert asyncio.run(session.get_items()) == items[1:]
    assert asyncio.run(session.get_items(-1)) == []
    assert asyncio.run(session.pop_item()) == items[1]
    assert "oolong" not in str(daybook.search("oolong")) + str(Round.objects.values().get())
    assert "oolong" not in daybook.history(data_source="openai-agents", conversation="chat")["text"]


def test_an_async_client_is_refused():
    with pytest.raises(TypeError, match="Daybook client"):
        DaybookSession("chat", AsyncDaybook(key="dbk_x"))
