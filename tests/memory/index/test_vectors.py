import pytest

from memory.index import vectors
from memory.notes.indexing import index_notes
from tests.fixtures.people import api
from tests.memory.search.rows import embed, meanwhile, note, owed, rewrite, texts
from tests.support.waiting import wait_until


def test_a_worker_embeds_what_is_written(worker, owner):
    note(owner, "My beagle chewed the sofa.")
    wait_until(lambda: api(owner).get("/status").json()["pending"] == 0)
    assert texts(owner, "dog") == ["My beagle chewed the sofa."]


def test_an_edit_embeds_only_the_pieces_that_changed(owner):
    row = note(owner, f"# One\n{'First part. ' * 30}\n# Two\n{'Second part. ' * 30}")
    assert (api(owner).get("/status").json()["pending"], embed()) == (2, 2)
    row.body += "More."
    index_notes([row])
    assert (owed(owner), embed(), owed(owner)) == (1, 1, 0)


@pytest.mark.django_db(transaction=True)
def test_a_note_that_is_edited_while_it_is_embedded_gets_the_vector_of_its_new_text(owner, monkeypatch):
    row, twin = note(owner, "A train timetable."), note(owner, "Green tea.")
    meanwhile(monkeypatch, vectors, "retell", lambda: rewrite(row, twin.body))
    embed()
    assert row.passages.get().word_bits == twin.passages.get().word_bits != b""
