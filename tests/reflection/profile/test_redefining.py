from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from memory.identity.applications.services import create_application, update_application
from memory.identity.keys import create_key
from memory.identity.spaces.services import update_space
from memory.memories.ledger import open_ledger
from memory.memories.models import Memory
from reflection.profile.models import FieldValue
from reflection.rules.models import LearningRule
from reflection.rules.services import delete_learning_rule, set_learning_rule
from tests.fixtures.memories import remember
from tests.fixtures.people import Api, person
from tests.memory.transfer.exports.helpers import export, files_of, records, zipped
from tests.memory.transfer.imports.helpers import imported
from tests.support.waiting import wait_until

PLAN, SEATS = {"name": "plan"}, {"name": "seats"}


def already_read(actor, *names, text="We are on the Team plan.", **options):
    memory = remember(actor, text, **options)
    Memory.objects.filter(id=memory.id).update(unread="")
    for name in names:
        FieldValue.objects.create(space=memory.space, memory=memory, name=name, value="Team")
    return memory


def unread(*memories):
    return [Memory.objects.get(id=memory.id).unread for memory in memories]


def names(**filters):
    return sorted(FieldValue.objects.filter(**filters).values_list("name", flat=True))


def test_new_fields_have_own_memories_read_again_and_old_values_go(owner, teammate, team):
    update_space(owner, space="personal", profile_fields=[PLAN, SEATS])
    own, waiting = already_read(owner, "employer", "plan", "seats"), remember(owner, "I like sencha.")
    others = already_read(owner, own=False, speaker="Ana"), already_read(teammate), already_read(owner, space=team.id)
    update_space(owner, space="personal", profile_fields=[PLAN, SEATS], categories=[{"name": "billing"}])
    update_space(owner, space=team.id, profile_fields=[PLAN])
    assert unread(own) == [""]
    update_space(owner, space="personal", profile_fields=[PLAN])
    assert (unread(own, waiting, *others), names()) == (["fields", "all", "", "", ""], ["employer", "plan"])


def test_a_rule_defines_a_field_for_its_own_source_and_for_what_holds_everywhere(owner):
    shop, mail = (set_learning_rule(owner, data_source=name, profile_fields=[PLAN]) for name in ("shop", "mail"))
    memories = [already_read(owner, "plan", data_source=name) for name in ("", "shop", "mail")]
    set_learning_rule(owner, data_source=mail.data_source)
    assert (unread(*memories), names(), names(memory=memories[2])) == (["fields"] * 3, ["plan", "plan"], [])
    delete_learning_rule(owner, learningrule_id=shop.id)
    assert names() == []


def test_an_applications_fields_reach_each_of_its_users(tenant_admin):
    application = create_application(tenant_admin, name="Support")
    key = create_key(tenant_admin, name="bot", scope="delegate", application=application.id).secret
    for name in ("dana", "eli"):
        Api(key, {"Daybook-User": name}).post("/memories", {"text": "We are on the Team plan."})
    Memory.objects.update(unread="")
    outside = already_read(tenant_admin)
    update_application(tenant_admin, application_id=application.id, profile_fields=[PLAN])
    assert (Memory.objects.filter(unread="fields").count(), unread(outside)) == (2, [""])


def test_a_memory_that_is_being_changed_is_marked_afterwards(transactional_db):
    def define():
        update_space(owner, space="personal", profile_fields=[PLAN])
        connection.close()

    owner = person("owner")
    busy, free = already_read(owner), already_read(owner, text="I like sencha.")
    with ThreadPoolExecutor() as pool, open_ledger(busy.space):
        Memory.objects.filter(id=busy.id).update(kept=True)
        pool.submit(define)
        wait_until(lambda: unread(busy, free) == ["", "fields"])
    assert unread(busy) == ["fields"]


@pytest.mark.parametrize(("own_fields", "mark", "values"), [([], "", ["plan"]), ([SEATS], "fields", [])])
def test_an_import_is_read_only_for_fields_that_it_did_not_have(owner, teammate, own_fields, mark, values):
    update_space(owner, space="personal", profile_fields=[PLAN], categories=[{"name": "billing"}])
    set_learning_rule(owner, data_source="shop", profile_fields=[{"name": "region"}])
    already_read(owner, "plan")
    update_space(teammate, space="personal", profile_fields=own_fields)
    here = already_read(teammate, text="I like sencha.")
    assert imported(teammate, export(owner)).errors == []
    copy = Memory.objects.exclude(id=here.id).get(author=teammate.user)
    assert (unread(here, copy), names(memory=copy)) == (["fields", mark], values)
    assert copy.space.categories == [{"name": "billing", "description": "", "examples": []}]


@pytest.mark.parametrize("wrong", [["plan"], [{"name": 1}], [{"name": "home"}], [PLAN | {"examples": "Free"}]])
def test_an_imported_rule_is_checked(owner, teammate, wrong):
    set_learning_rule(owner, data_source="shop")
    files = files_of(export(owner))
    [rule] = records(files, "learningrule")
    assert imported(teammate, zipped(files, learningrule=[rule | {"profile_fields": wrong}])).error_count == 1
    assert LearningRule.objects.count() == 1
