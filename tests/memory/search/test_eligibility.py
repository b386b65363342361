from datetime import timedelta

from memory.search.services import search
from tests.memory.search.rows import NOON, chat, memory, texts


def test_a_superseded_memory_and_its_message_follow_their_corrections(owner):
    (said,) = chat(owner, "You know, I live in Kyoto.")
    latest = memory(owner, "Nara is home now.", at=NOON + timedelta(days=9))
    middle = memory(owner, "Osaka suits me.", status="superseded", superseded_by=latest, at=NOON + timedelta(days=5))
    memory(owner, "I live in Kyoto.", status="superseded", superseded_by=middle, said_in=said)
    hits = search(owner, query="live in Kyoto")
    assert [hit.text for hit in hits[:2]] == ["Nara is home now.", "Osaka suits me."]
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert texts(owner, "live in Kyoto", unasked=True) == ["Nara is home now.", said.content]


def test_unasked_leaves_out_what_is_not_in_force_and_still_fills_the_page(owner):
    only_muted, also_heard = chat(owner, "tea tea, muted", "Some tea was heard of.")
    memory(owner, "tea tea", muted=True, said_in=only_muted)
    memory(owner, "tea tea", muted=True, said_in=also_heard)
    for fields in ({"status": "pending"}, {"status": "superseded"}):
        memory(owner, "tea tea", **fields)
    memory(owner, "A longer line about tea.", said_in=also_heard)
    assert set(texts(owner, "tea", limit=2, unasked=True)) == {"Some tea was heard of.", "A longer line about tea."}
    assert len(texts(owner, "tea")) == 7


def test_unasked_leaves_out_the_reply_that_echoes_a_muted_memory(owner):
    said, _ = chat(owner, "I can't eat shellfish.", {"role": "assistant", "content": "Noted: no shellfish."})
    memory(owner, said.content, muted=True, said_in=said)
    chat(owner, {"role": "assistant", "content": "Shellfish is in season."})
    assert texts(owner, "shellfish", unasked=True) == ["Shellfish is in season."]
