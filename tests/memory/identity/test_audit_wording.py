import json
from datetime import timedelta

from contexts.curation.budgets import set_budget
from contexts.curation.pins import pin_note
from memory.admin.identity.audit_details import FIELDS
from memory.admin.identity.audit_labels import describe
from memory.admin.identity.audit_targets import with_target_names
from memory.identity import audit
from memory.identity.accounts.invitations import invite
from memory.identity.applications.services import ApplicationChanges, create_application, update_application
from memory.identity.keys import create_key
from memory.identity.models import AuditEvent
from memory.identity.people.services import update_me, update_user
from memory.identity.spaces.members import change_role
from memory.identity.spaces.projects import create_project, unmark_project
from memory.identity.spaces.services import update_space
from memory.jobs.services import set_schedule
from memory.memories import events
from memory.memories.services import update_memory
from memory.memories.sharing import start_sharing, stop_sharing
from memory.notes.services import update_note
from reflection.lifecycle.thresholds import NAMES, set_thresholds
from reflection.rules.services import set_learning_rule
from reflection.signals import services as signals
from tests.contexts.helpers import note
from tests.fixtures.memories import remember
from tests.fixtures.people import api, pages


def last():
    return describe(AuditEvent.objects.latest("created_at"))


def test_what_is_done_to_a_person_reads_as_such(tenant_admin, owner):
    for change, words in [
        ({"is_tenant_admin": True}, "User: made a tenant admin"),
        ({"is_tenant_admin": False, "is_active": False}, "User: no longer a tenant admin, deactivated"),
        ({"is_active": True, "timezone": "Asia/Tokyo"}, "User: reactivated (time zone: UTC → Asia/Tokyo)"),
        ({"is_active": True}, "User: changed (saved as it was)"),
        ({"password": "another long password"}, "User: password set"),
    ]:
        update_user(tenant_admin, user_id=owner.user.id, **change)
        assert last() == words


def test_settings_show_their_old_and_new_values(owner, team, superuser):
    update_space(owner, space="team", retention_days=None, learn_kinds=["fact"])
    assert "days to keep rounds: 30 → no limit" in last()
    assert "What to learn: everything → Fact" in last()
    change_role(owner, space="team", username="teammate", role="reader")
    assert last() == "Member: role changed (role: Writer → Reader)"
    set_thresholds(owner, space="team", memory_budget=500)
    assert last() == "Thresholds: changed (Memory budget: default → 500)"
    set_budget(owner, scope="personal", tokens=100)
    set_budget(owner, scope="personal", tokens=200)
    assert last() == "Budget: changed (tokens: 100 → 200)"
    update_me(owner, language="ja")
    assert last() == "User: changed (language: the browser's → 日本語)"
    set_learning_rule(owner, data_source="mail", learn_kinds=[])
    assert last() == "Learning rule: added (What to learn: everything → nothing)"
    set_schedule(superuser, name="cleanup", schedule="0 5 * * *", enabled=False)
    assert all(part in last() for part in ("→ 0 5 * * *", "enabled: yes → no"))
    signal = signals.create_signal(owner, text="Call the bank.")
    signals.snooze_until_day(owner, signal_id=signal.id, day=signals.today(owner) + timedelta(2))
    assert last().startswith("Signal: snoozed (snoozed until: none → ")


def test_content_is_only_named(owner, team):
    update_note(owner, note_id=note(owner, "Zebra").id, body="Zebra stripes", tags=["always-load"])
    assert all(part in last() for part in ("body", "Tagged always-load: no → yes"))
    update_memory(owner, memory_id=remember(owner, "I own a zebra.", kind="fact").id, text="I own a zebra foal.")
    assert last() == "Memory: edited (text)"
    update_space(owner, space="team", name="Zebra", slug="zebra", purpose="Zebra", glossary={"zebra": []})
    update_me(owner, email="zebra@example.com")
    assert last() == "User: changed (email address)"
    assert "zebra" not in json.dumps(list(AuditEvent.objects.values_list("details"))).lower()


def test_every_setting_has_a_label():
    assert {*ApplicationChanges.__annotations__, *NAMES, *events.DETAILS} <= FIELDS.keys()


def test_older_events_still_read():
    def older(action, target_type, **details):
        return describe(AuditEvent(action=action, target_type=target_type, details=details))

    assert older("user.update", "memory.user", tenant_admin=True, active=False) == (
        "User: changed (tenant admin: yes; active: no)"
    )
    assert older("member.add", "memory.membership", user="1", role="owner") == "Member: added (role: Owner)"
    assert older("space.update", "memory.space") == "Space: changed"


def test_a_target_is_named_while_the_reader_may_see_it(owner, team, tenant_admin):
    def named(actor, action):
        return with_target_names(actor, audit.list_events(actor, action=action)).get().target_name

    plan = note(owner, "Plan", space=team.id)
    pin_note(owner, scope="personal", note=plan.id)
    create_key(owner, name="Laptop", scope="read")
    invite(tenant_admin, invitee="Kai")
    bot = create_application(tenant_admin, name="Bot", inspectors=["owner"])
    update_application(tenant_admin, application_id=bot.id, inspectors=[])
    assert last() == "Application: changed (inspectors)"
    assert [named(owner, action) for action in ("note.create", "pin.create", "key.create")] == [
        "Plan",
        "Plan",
        "Laptop",
    ]
    assert (named(tenant_admin, "invitation.create"), named(tenant_admin, "application.remove_inspector")) == (
        "Kai",
        "Bot",
    )
    assert named(tenant_admin, "note.create") == f"Gone or hidden ({plan.id.hex[:8]})"
    api(owner).post(f"/notes/{plan.id}/erase")
    assert named(owner, "note.create") == f"Gone or hidden ({plan.id.hex[:8]})"


def test_an_unmarked_project_goes_by_its_id(owner, team):
    project, _other = (create_project(owner, space=team.id, path=path) for path in ("zebra", "other"))
    stop_sharing(owner, sharingrule_id=start_sharing(owner, project=project.id).id)
    unmark_project(owner, project=project.id)
    page = pages(owner).get("/admin/memory/auditevent/", {"q": project.id.hex[:8]})
    assert {event.action: event.target_name for event in page.context["cl"].result_list} == dict.fromkeys(
        ("project.create", "sharing_rule.create", "sharing_rule.delete", "project.delete"),
        f"Gone or hidden ({project.id.hex[:8]})",
    )
    assert "zebra" not in page.text
