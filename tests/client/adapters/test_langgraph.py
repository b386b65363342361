import asyncio
import random
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import pytest
from langgraph.store.base import GetOp, Item, ListNamespacesOp, MatchCondition, PutOp, SearchOp
from langgraph.store.memory import InMemoryStore

from daybook_client import DaybookError
from daybook_client.adapters import store_notes
from daybook_client.adapters.langgraph import DaybookStore
from memory.notes import paths

NAMESPACES = [("a",), ("A",), ("ab",), ("a", "b"), ("a/b",), ("a", "b", "名 "), ("a%2Fb", "b"), ("x" * 300, "b")]
KEYS = ["b", "b.md", "", "../b", "é", "e\u0301", "\0\n", "k" * 400]
TEXTS = ["", "one\ntwo\r\n\t", "\\n \\\\n", "```\n#always-load\n````", "---\na: 1\n---\n", "\0日本語\u2028"]
FILTERS = [
    None,
    {"n": 1},
    {"n": {"$gt": 0, "$lte": 2}},
    {"n": {"$gte": 1, "$lt": 2}},
    {"text": {"$ne": ""}},
    {"deep": {"on": {"$eq": True}}},
    {"deep": {"list": [1, None]}},
    {"absent": None},
]


def random_op(rng):
    namespace, key, n = rng.choice(NAMESPACES), rng.choice(KEYS), rng.randrange(4)
    value = {"text": rng.choice(TEXTS), "n": n, "deep": {"on": n > 1, "list": [n, None]}}
    page = {"limit": rng.choice([0, 2, 50, 50]), "offset": rng.choice([0, 0, 1])}
    pattern = tuple(rng.choice([label, label, "*"]) for label in namespace)
    conditions = rng.sample([MatchCondition("prefix", pattern[:n]), MatchCondition("suffix", pattern[-1:])], n % 3)
    ops = [
        PutOp(namespace, key, rng.choice([value, value, value, None])),
        GetOp(namespace, key),
        SearchOp(namespace[:n], rng.choice(FILTERS), **page),
        ListNamespacesOp(tuple(conditions), rng.choice([None, 1, 2]), **page),
    ]
    return rng.choices(ops, [3, 2, 2, 1])[0]


def plain(result):
    if isinstance(result, list):
        return [plain(part) for part in result]
    return (result.namespace, result.key, result.value) if isinstance(result, Item) else result


def test_random_operations_match_in_memory_store(daybook):
    rng, ours, theirs = random.Random(8), DaybookStore(daybook), InMemoryStore()
    for step in range(200):
        # The reference remembers empty namespaces, even ones only read, and orders them by first use.
        theirs._data = defaultdict(dict, sorted(pair for pair in theirs._data.items() if pair[1]))
        op = random_op(rng)
        got = asyncio.run(ours.abatch([op])) if step % 2 else ours.batch([op])
        assert plain(got) == plain(theirs.batch([op])), op
    assert not daybook.notes(tag="always-load")


def test_a_batch_reads_before_it_writes(daybook):
    ops = [PutOp(("a",), "k", {"n": 1}), GetOp(("a",), "k"), PutOp(("a",), "k", {})]
    for store in (DaybookStore(daybook), InMemoryStore()):
        assert store.batch(ops) == [None, None, None]
        assert store.get(("a",), "k").value == {}


def test_different_names_get_different_paths_that_the_server_keeps():
    rng, alphabet = random.Random(8), [*"aA.%/\\:~ \0\n\u0301\u3000é", "2E", ".md", "長" * 40]
    names = {"".join(rng.choices(alphabet, k=rng.randrange(5))) for _ in range(4000)}
    found = {store_notes.path_of((name,), name) for name in names}
    assert len(found) == len(names)
    assert all(paths.check(path) == path and path.count("/") == 1 for path in found)


def test_a_query_ranks_within_the_namespace(daybook):
    store = DaybookStore(daybook)
    store.put(("users", "1"), "car", {"text": "Drives a van", "kind": "fact"})
    store.put(("users", "1"), "hidden", {"text": "oolong", "kind": "fact"}, index=False)
    store.put(("users", "1"), "drink", {"text": "Likes:\noolong", "kind": "taste"})
    store.put(("users", "10"), "drink", {"text": "oolong oolong"})
    DaybookStore(daybook, folder="other").put(("users", "1"), "elsewhere", {"text": "oolong"})
    found = store.search(("users", "1"), query="oolong")
    assert [item.key for item in found] == ["drink", "car", "hidden"]
    assert found[0].score > 0 and found[2].score is None
    assert store.search(("users", "1"), query="oolong", limit=1) == found[:1]
    assert store.search(("users", "1"), query="oolong", filter={"kind": "fact"}) == found[1:]
    assert store.search(("users",), filter={"kind": {"$gt": 1}}) == []


def test_parallel_first_puts_make_one_item(daybook):
    store = DaybookStore(daybook)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: store.put(("a",), "k", {"n": n}), range(4)))
    assert [note["version"] for note in daybook.notes()] == [4]


def test_a_persons_edits_are_read(daybook):
    store = DaybookStore(daybook)
    store.put(("a",), "k", {"drink": "tea"})
    [note] = daybook.notes()
    daybook.write_note("About this folder", path="langgraph/a/README")
    daybook.update_note(note["id"], body=note["body"].replace("tea", "milk").replace("\n", "\r\n") + "Checked.")
    assert [item.value for item in store.search(("a",))] == [{"drink": "milk"}]
    daybook.update_note(note["id"], body="milk")
    with pytest.raises(DaybookError, match=r"langgraph/a/k\.md"):
        store.get(("a",), "k")
