import pytest

from memory.index.models import Passage
from memory.search import reindexing
from tests.memory.search.rows import NOON, chat, note, texts


@pytest.mark.django_db(transaction=True)
def test_rebuilding_restores_a_lost_index(owner):
    note(owner, "tea note")
    chat(owner, "tea message", at=NOON)
    Passage.objects.all().delete()
    assert reindexing.rebuild() == 2
    assert sorted(texts(owner, "tea")) == ["tea message", "tea note"]
