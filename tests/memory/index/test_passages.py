from django.utils import timezone

from memory.notes.indexing import index_notes
from memory.search.services import search
from tests.memory.search.rows import chat, memory, note, texts


def test_a_long_note_is_one_hit_with_the_piece_that_matched(owner):
    body = (
        "".join(f"# Part {number}\n\n{'Tea is brewed daily. ' * 20}\n\n" for number in range(200))
        + "# End\nOolong tea."
    )
    long = note(owner, body)
    others = [note(owner, f"Tea note {number}.") for number in range(4)]
    hits = search(owner, query="oolong tea", limit=5)
    assert {hit.id for hit in hits} == {long.id, *(other.id for other in others)}
    assert body[hits[0].start :] == hits[0].text == "# End\nOolong tea."


def test_a_note_is_found_by_title_and_tag(owner):
    row = note(owner, "", title="Wholesale prices", tags=["finance"])
    assert [search(owner, query=query)[0].id for query in ("wholesale", "finance")] == [row.id, row.id]


def test_what_must_not_be_found_leaves_the_index(owner):
    for fields in ({"status": "trashed"}, {"status": "rejected"}, {"stage": "pruned"}):
        memory(owner, "tea", **fields)
    chat(owner, "tea", outcome="error")
    row = note(owner, "tea")
    assert len(texts(owner, "tea")) == 1
    row.trashed_at = timezone.now()
    index_notes([row])
    assert texts(owner, "tea") == []
