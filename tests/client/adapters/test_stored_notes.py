"""The adapters against the server's rules for what a key writes."""

from daybook_client.adapters.anthropic import DaybookMemoryTool
from daybook_client.adapters.langgraph import DaybookStore

MASK = "[masked secret]"


def test_an_item_is_overwritten_in_a_shared_space(daybook, team):
    store = DaybookStore(daybook, space="team")
    for n in range(2):
        store.put(("a",), "b", {"n": n})
    assert store.get(("a",), "b").value == {"n": 1}


def test_a_masked_item_is_still_read_and_listed(daybook):
    store, card = DaybookStore(daybook), "4111111111111111"
    value = {"card": int(card), "pin": 4821, "password": 'ab"cd12', "text": 'Say "password: hunter22" twice'}
    store.put(("users", card), card, value)
    [item] = store.search(("users",))
    assert (item.namespace, item.key) == (("users", card), card)
    assert [item.value[name] for name in ("card", "pin", "password")] == ["[masked card]", MASK, MASK]
    assert "hunter22" not in item.value["text"]


def test_a_memory_file_pins_nothing(daybook, team):
    tool, text = DaybookMemoryTool(daybook, space="team"), "---\ntags: [always-load]\n---\nTea #always-load\n"
    tool.call({"command": "create", "path": "/memories/a.md", "file_text": text})
    tool.call({"command": "str_replace", "path": "/memories/a.md", "old_str": "Tea", "new_str": "Cake"})
    assert [(note["body"], note["tags"]) for note in daybook.notes()] == [(text.replace("Tea", "Cake"), [])]
