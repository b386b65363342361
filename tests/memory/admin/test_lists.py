import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from memory.identity.spaces.members import change_role
from memory.identity.spaces.projects import create_project
from memory.notes.services import create_note, trash_note
from tests.fixtures.people import pages
from tests.sweep.walk import URL_PART, patterns

NOTES = "/admin/memory/note/"
PROJECTS = "/admin/memory/project/"


def test_every_page_needs_a_login(db):
    addresses = [path for path, _view in patterns() if path.startswith("/admin/") and not URL_PART.search(path)]
    assert [path for path in addresses if Client().get(path).status_code != 302] == ["/admin/login/"]


@pytest.mark.parametrize("query", ["space__owner__password__startswith=m", "name__contains=a", "q=%00"])
def test_a_lookup_in_the_address_is_refused(owner, query):
    assert pages(owner).get(f"{PROJECTS}?{query}").status_code == 400


def test_there_is_no_bulk_delete(owner):
    project = create_project(owner, path="kept")
    pages(owner).post(PROJECTS, {"action": "delete_selected", "_selected_action": project.id, "post": "yes"})
    project.refresh_from_db()
    assert project.path == "kept"


def test_names_stay_text(owner):
    project = create_project(owner, path="p", name="<script>alert(1)</script>")
    for address in (PROJECTS, f"{PROJECTS}{project.id}/", f"{PROJECTS}{project.id}/unmark/"):
        text = pages(owner).get(address).text
        assert "&lt;script&gt;alert" in text
        assert "<script>alert" not in text


@pytest.mark.parametrize("address", [PROJECTS, "/admin/memory/auditevent/"])
def test_queries_do_not_grow_with_rows(owner, address):
    browser, counts = pages(owner), []
    for batch in (["a"], "bcdefgh"):
        for path in batch:
            create_project(owner, path=path)
        with CaptureQueriesContext(connection) as queries:
            browser.get(address)
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_a_refused_bulk_action_says_why_once_and_claims_no_success(owner, teammate, team):
    notes = [create_note(owner, space=team.id, title=title, body="Text.").id for title in "ab"]
    change_role(owner, space=team.id, username="teammate", role="reader")
    page = pages(teammate).post(NOTES, {"action": "trash", "_selected_action": notes}, follow=True)
    assert [str(message) for message in page.context["messages"]] == ["You may read this, but not change it."]


def test_a_list_names_no_total_that_it_hides(owner):
    trash_note(owner, note_id=create_note(owner, title="Gone", body="Text.").id)
    assert "1 total" not in pages(owner).get(NOTES).text


def test_the_sidebar_opens_the_section_of_the_page(owner):
    assert '<details data-section="people">' in pages(owner).get(PROJECTS).text
    assert '<details data-section="people" open>' in pages(owner).get("/admin/memory/space/").text
