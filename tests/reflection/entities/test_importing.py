from uuid import uuid4

import pytest

from reflection.entities.models import Entity, Mention
from reflection.entities.services import delete_entity, list_entities, update_entity
from reflection.profile.models import FieldValue
from reflection.reader.tags import Named
from tests.fixtures.entities import ANA, fill_field, subject
from tests.fixtures.memories import remember
from tests.memory.transfer.exports.helpers import export, files_of, records, zipped
from tests.memory.transfer.imports.helpers import imported


@pytest.fixture(autouse=True)
def _keywords_only(settings):
    settings.DAYBOOK_EMBEDDER = settings.DAYBOOK_RERANKER = ""


@pytest.fixture
def ana(owner):
    entity = subject(owner, "My sister Ana teaches maths.", ANA)
    update_entity(owner, entity_id=entity, aliases=["Nini"])
    return entity


def test_keys_are_made_again_and_a_later_export_adds_to_the_same_entity(owner, teammate, ana):
    first = export(owner)
    assert "keys" not in files_of(first)["data/mention.jsonl"]
    imported(teammate, first)
    subject(owner, "Ana plays the oboe.", Named("person", "Ana"))
    imported(teammate, export(owner))

    [theirs] = list_entities(teammate)[:]
    assert len(theirs.mentions) == 2
    assert subject(teammate, "Nini rows.", Named("person", "Nini")) == theirs.entity.id
    assert subject(teammate, "Ana bakes.", Named("person", "Ana")) == theirs.entity.id


def test_an_older_export_does_not_bring_back_a_deleted_one(owner, ana):
    data = export(owner)
    delete_entity(owner, entity_id=ana)
    assert (imported(owner, data).others, Entity.objects.count()) == (0, 0)


def test_bad_rows_are_refused_and_words_that_were_never_said_are_left_out(owner, teammate, ana):
    fill_field(remember(owner, "I live in Kyoto."), home="Kyoto")
    files = files_of(export(owner))
    faults = {
        "entity": [{"kind": "ghost"}, {"given_name": "a\nb"}, {"given_aliases": ["x" * 201]}, {"given_relation": "x"}],
        "mention": [{"memory": None}, {"name": "", "words": ""}, {"relation": "x"}],
        "fieldvalue": [{"name": "a/b"}, {"name": ""}, {"value": ""}],
    }
    unsaid = {
        "entity": {"given_name": "Nobody"},
        "mention": {"name": "Eve"},
        "fieldvalue": {"name": "job", "value": "spy"},
    }
    tables = {
        name: [*records(files, name), *(records(files, name)[0] | {"id": str(uuid4())} | fault for fault in changes)]
        for name, changes in ((name, [*faults[name], unsaid[name]]) for name in faults)
    }

    upload = imported(teammate, zipped(files, **tables))

    assert (upload.status, upload.error_count) == ("done", 10)
    assert [model.objects.count() for model in (Entity, Mention, FieldValue)] == [2, 2, 2]
