"""Arabic and Hebrew are written with or without their vowel marks, and a keyword finds both."""

import re
import sys
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection
from django.urls import reverse

from memory.core.errors import Conflict
from memory.erasure.services import erase_memory
from memory.index.models import Passage
from memory.jobs.runner import run_to_end
from memory.language import folding, statements, terms
from memory.memories.services import create_memory
from memory.notes import services as notes
from memory.search.reindexing import sources_to_reindex
from tests.fixtures.people import api, pages
from tests.memory.search.rows import NOON, chat, note, texts

MIGRATION = "memory.migrations.0016_outdated_passages"
COFFEE, MARKED_COFFEE = "القهوة", "أُحِبُّ القَهْوَةَ"


@pytest.fixture
def as_released(monkeypatch):
    """Stores text with the terms that it had while vowel marks counted, and then migrates."""

    def store(write):
        with monkeypatch.context() as patch:
            patch.setattr(folding, "_ACCENT_OR_VOWEL", folding._ACCENT)
            written = write()
        with connection.schema_editor() as editor:
            import_module(MIGRATION).mark_passages(apps, editor)
        return written

    return store


@pytest.mark.parametrize(
    ("stored", "query"), [(MARKED_COFFEE, COFFEE), ("أحب القهوة", "القَهْوَةَ"), ("שָׁלוֹם עוֹלָם", "שלום")]
)
def test_a_keyword_is_found_and_highlighted_either_way(owner, stored, query):
    note(owner, stored)
    note(owner, "الشاي תה")
    assert texts(owner, query) == [stored]
    marked = re.findall("<mark>(.*?)</mark>", pages(owner).get(reverse("admin:find"), {"q": query}).text)
    assert marked == [word for word in stored.split() if terms.terms(word) == terms.terms(query)] != []


def test_an_upgrade_indexes_again_only_what_holds_marks(owner, as_released):
    def write():
        chat(owner, MARKED_COFFEE, at=NOON)
        create_memory(owner, text=MARKED_COFFEE)
        notes.create_note(owner, path="body.md", body=MARKED_COFFEE)
        notes.create_note(owner, path="title.md", title="القَهْوَةَ", body="Titled")
        notes.create_note(owner, path="tag.md", body="Tagged", tags=["القَهْوَةَ"])
        notes.create_note(owner, path="plain.md", body="الشاي")

    as_released(write)
    assert texts(owner, COFFEE) == []
    assert sources_to_reindex(owner) == 5 <= api(owner).get("/status").json()["pending"]

    assert run_to_end("reindex")["sources"] == 5
    assert sorted(texts(owner, COFFEE)) == ["Tagged", "Titled", *[MARKED_COFFEE] * 3]
    assert (sources_to_reindex(owner), run_to_end("reindex")["sources"]) == (0, 0)


def test_an_edit_before_the_job_keeps_no_old_terms(owner, as_released):
    stored = as_released(
        lambda: notes.create_note(owner, path="a.md", body=f"# One\n\n{MARKED_COFFEE}\n\n# Two\n\nTea")
    )
    notes.edit_note(owner, note_id=stored.id, op="append", text="More")
    assert not Passage.objects.filter(outdated=True).exists()
    assert MARKED_COFFEE in texts(owner, COFFEE)[0]


def test_what_was_erased_before_the_job_stays_erased(owner, as_released):
    memory = as_released(lambda: create_memory(owner, text=f"{MARKED_COFFEE} فِي الصَّبَاحِ"))
    erase_memory(owner, memory_id=memory.id)
    run_to_end("reindex")
    assert texts(owner, COFFEE) == []
    with pytest.raises(Conflict):
        create_memory(owner, text=memory.text)


def test_a_statements_keys_keep_their_vowels():
    """The tombstones of erased memories hold these keys. And "he knew" isn't "it was known"."""
    assert statements.read("عَلِمَ الخبر").gist != statements.read("عُلِمَ الخبر").gist


def test_the_migration_knows_every_character_that_folds_otherwise_now():
    marks = re.compile(import_module(MIGRATION).MARKS)
    characters = map(chr, range(sys.maxunicode // 8))
    changed = [each for each in characters if folding.fold(each) != folding.fold_keeping_vowels(each)]
    assert len(changed) > 100
    assert [each for each in changed if not marks.match(each)] == []
