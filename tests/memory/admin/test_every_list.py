"""Walks every registered list. A new one needs a line in PLANTS."""

import csv
import io
from datetime import datetime, timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

import config.admin.urls  # noqa: F401  # It registers the lists.
from contexts.curation.pins import pin_note
from contexts.curation.sets import create_set
from memory.admin.base.site import site
from memory.identity.applications.services import create_application
from memory.identity.keys import create_key
from memory.identity.models import AuditEvent, Tenant, User
from memory.identity.people.services import update_user
from memory.identity.spaces.projects import create_project
from memory.identity.spaces.services import create_space
from memory.jobs.models import JobRun
from memory.memories.services import create_memory
from memory.notes.services import create_note
from memory.transfer.uploads.models import Import
from reflection.signals.services import create_signal
from tests.fixtures.conversations import say
from tests.fixtures.people import pages, person

LISTS = {listing.url_name: listing for listing in site._registry.values()}
TITLE, QUERY, MARKER = "=Crème Straße ｶﾞｽ", "ＣＲＥＭＥ strasse ガス", "Crème"
OTHERS = ["Zebra", "apple", "Mango", "kiwi"]


def new_space(actor, title):
    return create_space(actor, name=title, slug=f"s{AuditEvent.objects.count()}")


def new_person(actor, title):
    User.objects.filter(id=person("someone").user.id).update(username=title)


PLANTS = {
    "contexts_contextset": lambda actor, title: create_set(actor, name=title),
    "contexts_placement": lambda actor, title: pin_note(
        actor, scope="personal", note=create_note(actor, title=title, body="Text.").id
    ),
    "memory_agentkey": lambda actor, title: create_key(actor, name=title, scope="read"),
    "memory_application": lambda actor, title: create_application(actor, name=title),
    "memory_auditevent": new_space,
    "memory_import": lambda actor, title: Import.objects.create(
        space=actor.user.personal_space, user=actor.user, name=title, format="chatgpt", size=1
    ),
    "memory_jobrun": lambda actor, title: JobRun.objects.create(job="cleanup", error=title),
    "memory_membership": new_space,
    "memory_memory": lambda actor, title: create_memory(actor, text=title),
    "memory_note": lambda actor, title: create_note(actor, title=title, body="Text.", tags=["a"]),
    "memory_project": lambda actor, title: create_project(actor, path=title),
    "memory_round": lambda actor, title: say(actor, title, conversation=str(len(title))),
    "memory_space": new_space,
    "memory_stream": lambda actor, title: say(actor, data_source=title),
    "memory_tenant": lambda actor, title: Tenant.objects.create(name=title, slug=f"t{Tenant.objects.count()}"),
    "memory_thread": lambda actor, title: say(actor, title, conversation=title[::-1]),
    "memory_user": new_person,
    "reflection_signal": lambda actor, title: create_signal(actor, text=title, due=timezone.localdate()),
}


class Visit:
    def __init__(self, actor, listing):
        self.browser, self.listing = pages(actor), listing

    def page(self, **query):
        return self.browser.get(self.listing.address("changelist"), query)

    def ids(self, **query):
        return [row.pk for row in self.page(**query).context["cl"].result_list]

    def table(self, **query):
        body = self.browser.get(self.listing.address("csv"), query).getvalue()
        # The audit log would otherwise grow as it is read.
        assert AuditEvent.objects.filter(action="list.export").delete()[0] == 1
        assert body.startswith(b"\xef\xbb\xbf")
        return [row for row in csv.reader(io.StringIO(body.decode("utf-8-sig"))) if "List: exported" not in str(row)][
            1:
        ]

    def queries(self):
        with CaptureQueriesContext(connection) as queries:
            self.page(), self.table()
        return len(queries)


def searches(visit):
    found = visit.table(q=QUERY)
    return found and all(MARKER in str(row) for row in found) and not visit.ids(q=f"{QUERY} absent")


def filters_by_date(visit):
    before, after = (timezone.localdate() + timedelta(days=days) for days in (-2, 2))
    is_whole = visit.ids(since=before, until=after) == visit.ids()
    return is_whole and not visit.ids(since=after) and not visit.table(until=before)


def sorts(visit):
    changelist = visit.page().context["cl"]
    for at, column in enumerate(changelist.list_display):
        if column == "action_checkbox":
            continue
        up, down = (
            [row[visit.listing.list_display.index(column)] for row in visit.table(o=f"{sign}{at}")]
            for sign in ("", "-")
        )
        titles = [cell for cell in up if cell in OTHERS]
        is_ignored = up == down and len(set(up)) > 1
        if not changelist.get_ordering_field(column) or is_ignored or titles != sorted(titles, key=str.lower):
            return False
    return True


def exports(visit):
    table = visit.table()
    cells = [cell for row in table for cell in row]
    is_text = f"'{TITLE}" in cells and not any(cell.startswith("=") or "<" in cell for cell in cells)
    return is_text and len(table) == len(visit.ids())


@pytest.mark.parametrize("name", LISTS)
def test_a_list_has_every_feature_and_shows_an_outsider_nothing(name, outsider):
    owner = person("owner", tenant_admin=True, superuser=True)
    visit = Visit(owner, LISTS[name])
    PLANTS[name](owner, TITLE)
    visit.queries()
    with_one = visit.queries()
    for title in OTHERS:
        PLANTS[name](owner, title)
    has = {"flat queries": visit.queries() == with_one, "search": searches(visit), "dates": filters_by_date(visit)}
    has |= {"sorting": sorts(visit), "csv": exports(visit)}
    assert [feature for feature, works in has.items() if not works] == []

    stranger = pages(outsider)
    for view in ("changelist", "csv"):
        for query in ({}, {"q": QUERY}, {"o": "1", "since": "2000-01-01"}):
            response = stranger.get(LISTS[name].address(view), query)
            assert response.status_code in (200, 403)
            assert MARKER not in response.getvalue().decode()


@pytest.mark.parametrize("view", ["changelist", "csv"])
@pytest.mark.parametrize("query", ["since=soon", "until=2026-02-30", "q=%00", "body__contains=a"])
def test_a_bad_address_is_refused(owner, view, query):
    assert pages(owner).get(LISTS["memory_note"].address(view, query)).status_code == 400


def test_days_and_times_are_the_readers_own(owner):
    User.objects.filter(id=owner.user.id).update(timezone="Asia/Tokyo")
    say(owner, at=datetime.fromisoformat("2026-03-01T20:00:00Z"))
    visit = Visit(owner, LISTS["memory_round"])
    assert [row[-1] for row in visit.table(since="2026-03-02", until="2026-03-02")] == ["2026-03-02 05:00:00"]
    assert visit.ids(since="0001-01-01", until="2026-03-01") == []


@pytest.mark.parametrize("start", ["+1", "-1", "@SUM(1)", " =1", "＝1", "\u200b=1", "\t1"])
def test_a_cell_is_whole_and_never_a_formula(owner, start):
    text = f'{start} <b>&amp; "quoted", then\nmore' + " and more" * 30
    create_signal(owner, text=text)
    assert Visit(owner, LISTS["reflection_signal"]).table()[0][0] == f"'{text}"


def test_the_audit_log_narrows_by_actor_and_by_what_it_says(owner, teammate, team):
    create_note(teammate, space=team.id, title="Plan", body="Text.")
    visit = Visit(owner, LISTS["memory_auditevent"])
    made = [AuditEvent.objects.get(action="note.create").id]
    assert visit.ids(actor="teammate") == visit.ids(q="NOTE created plan") == made
    assert '<option value="teammate" selected>' in visit.page(actor="teammate").text


def test_the_audit_log_finds_a_deactivation_and_names_an_exported_list(tenant_admin, owner):
    update_user(tenant_admin, user_id=owner.user.id, is_active=False)
    visit = Visit(tenant_admin, LISTS["memory_auditevent"])
    assert visit.ids(q="deactivated") == [AuditEvent.objects.get(action="user.update").id]
    visit.browser.get(LISTS["memory_note"].address("csv"))
    assert ">Notes</td>" in visit.page(subject="list").text
