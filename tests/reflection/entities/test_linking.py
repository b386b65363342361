import pytest

from memory.memories.services import create_memory, update_memory
from reflection.entities import linking
from reflection.entities.models import Entity
from reflection.entities.names import Match, compare
from reflection.reader.tags import Named
from tests.fixtures.people import api


def person(name="", words="", relation=""):
    return Named("person", name, words, relation)


def linked(actor, text, *named):
    memory = create_memory(actor, text=text)
    linking.apply(memory, linking.plan(memory, named))
    return memory.about


@pytest.mark.parametrize(
    ("name", "other", "match"),
    [
        ("ANA", "Ána", Match.SAME),
        ("Dr Silva", "Ana Silva", Match.PART),
        ("Ana Costa", "Ana Silva", Match.NONE),
        ("Freddie", "Frederick", Match.MAYBE),
        ("田中さん", "田中太郎", Match.PART),
        ("王老师", "王伟", Match.MAYBE),
        ("王芳", "王伟", Match.NONE),
    ],
)
def test_names_are_compared_by_their_parts(name, other, match):
    assert compare(name, other, is_being=True) == compare(other, name, is_being=True) == match


def test_aliases_meet_in_one_entity_whichever_comes_first(owner):
    unnamed = linked(owner, "My sister has twins.", person(words="My sister", relation="sister"))
    linked(owner, "Ana is a nurse.", person("Ana"))
    both = linked(owner, "My sister Ana Silva is in Porto.", person("Ana Silva", "My sister", "sister"))
    (entity,) = api(owner).get("/entities").json()["results"]
    assert (entity["name"], entity["relation"], [entity["id"]]) == ("Ana Silva", "sister", [str(both[0])])
    assert sorted(entity["aliases"]) == ["Ana", "Ana Silva", "My sister"]
    assert unnamed != both


def test_two_of_one_name_stay_two_and_a_bare_name_goes_by_what_is_said(owner):
    sister = linked(owner, "My sister Ana is expecting a baby.", person("Ana", "My sister", "sister"))
    colleague = linked(owner, "Ana from accounts approves my expenses.", person("Ana", "from accounts", "colleague"))
    assert sister != colleague
    assert linked(owner, "Ana picked a name for the baby.", person("Ana")) == sister
    assert linked(owner, "Ana rejected my expenses.", person("Ana")) == colleague


def test_an_older_and_a_younger_sister_stay_two(owner):
    older = linked(owner, "我姐在上海。", person(words="我姐", relation="sister"))
    assert linked(owner, "我妹在读书。", person(words="我妹", relation="sister")) != older


def test_a_known_name_is_found_where_the_reader_missed_it(owner):
    known = linked(owner, "My dog is Biscuit.", Named("pet", "Biscuit", "My dog", "dog"))
    assert linked(owner, "Biscuit hates baths.") == known
    assert linked(owner, "Biscuits are on the list.") == []


def test_a_shared_space_keeps_no_relations(owner, team):
    memory = create_memory(owner, text="My boss signs these.", space=team.id)
    assert linking.plan(memory, [person(words="My boss", relation="boss")]) == []


def test_an_edit_that_drops_the_name_drops_the_entity_at_once(owner):
    memory = create_memory(owner, text="Priya runs the lab.")
    linking.apply(memory, linking.plan(memory, [person("Priya")]))
    update_memory(owner, memory_id=memory.id, text="Someone runs the lab.")
    assert not Entity.objects.exists()
