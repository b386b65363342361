"""A note looks pinned where, and only where, a session gets it."""

import re

import pytest
from django.urls import reverse
from django.utils.html import strip_tags

from contexts.curation.budgets import set_budget
from contexts.curation.pins import pin_note
from contexts.curation.sets import attach_set, create_set
from memory.identity.spaces.members import add_member, change_role
from memory.identity.spaces.services import create_space
from memory.notes.services import trash_note, update_note
from tests.contexts.helpers import note, titles
from tests.fixtures.people import pages
from tests.support.forms import forms_in

NOTES, BUILDER = "/admin/memory/note/", "/admin/context/"


def words(html):
    return " ".join(strip_tags(html).split())


def panel(actor, row):
    """Returns the panel's words and its buttons."""
    html = re.search(r'<form id="loading".*?</form>', pages(actor).get(f"{NOTES}{row.id}/").text, re.DOTALL)[0]
    return words(html), forms_in(html, "/")[0].buttons


def press(actor, row, **button):
    response = pages(actor).post(reverse("admin:pin_note", args=[row.id]), button, follow=True)
    return [str(message) for message in response.context["messages"]]


def listed(actor, **query):
    return sorted(row.title for row in pages(actor).get(NOTES, query).context["cl"].result_list)


def test_a_shared_note_whose_tag_does_nothing_is_not_pinned(owner, team):
    row = note(owner, "Idle", space=team.id, pinned=True)
    text, buttons = panel(owner, row)
    assert ("Not pinned" in text, "pins it for nobody" in text) == (True, True)
    assert buttons == [{"pin": "personal"}, {"untag": ""}]
    press(owner, row, pin="personal")
    text = panel(owner, row)[0]
    assert ("tag adds nothing" in text, "pin it for yourself" in text) == (True, False)
    press(owner, row, unpin="personal")
    assert press(owner, row, untag="") == ["The tag was removed."]
    assert "nobody" not in panel(owner, row)[0]


def test_a_reader_pins_a_shared_note_loosely_and_only_they_see_it_pinned(owner, teammate, team):
    row = note(owner, "Rules", space=team.id)
    change_role(owner, space=team.id, username="teammate", role="reader")
    assert press(teammate, row, pin="personal") == ["Pinned. Loads for you, in every session."]
    assert (titles(teammate), panel(teammate, row)[1]) == (["Rules"], [{"unpin": "personal"}])
    assert ("Pinned" in panel(teammate, row)[0], "Not pinned" in panel(owner, row)[0]) == (True, True)
    assert (press(teammate, row, unpin="personal"), titles(teammate)) == (["Unpinned."], [])


def test_a_projects_pin_is_its_writers_to_change(owner, teammate, team, site_project):
    row, scope = note(owner, "Style", space=team.id, folder="site/"), str(site_project.id)
    assert panel(owner, row)[1] == [{"pin": scope}, {"pin": "personal"}]
    assert press(owner, row, pin=scope) == ["Pinned. Loads for members of Team, in the project Site."]
    press(owner, row, pin="personal")
    assert press(owner, row, unpin="personal") == ["Unpinned. Loads for members of Team, in the project Site."]
    change_role(owner, space=team.id, username="teammate", role="reader")
    assert panel(teammate, row)[1] == [{"pin": "personal"}]
    address = reverse("admin:pin_note", args=[row.id])
    statuses = [pages(teammate).post(address, data).status_code for data in ({"unpin": scope}, {"untag": ""}, {})]
    assert (statuses, titles(teammate, project=scope)) == ([403, 403, 400], ["Style"])


def test_a_private_note_in_a_shared_project_names_who_misses_it(owner, site_project):
    row = note(owner, "Private")
    assert press(owner, row, pin=site_project.id)[0].endswith("in the project Site, but not for all of them.")
    assert "holds it: teammate" in panel(owner, row)[0]


def test_the_list_and_its_filter_go_by_what_loads(owner, team):
    note(owner, "Idle", space=team.id, pinned=True), note(owner, "Tagged", pinned=True), note(owner, "Plain")
    pin_note(owner, scope="personal", note=note(owner, "Loose", space=team.id).id)
    kit = create_set(owner, name="Kit", notes=[note(owner, "Listed").id])
    attach_set(owner, context_set_id=kit.id, scope="personal")
    trash_note(owner, note_id=note(owner, "Binned", pinned=True).id)

    found = [listed(owner, pin=value) for value in ("pinned", "set", "tag", "unpinned")]
    assert found == [["Loose", "Tagged"], ["Listed"], ["Idle"], ["Idle", "Plain"]]
    assert sorted(found[0] + found[1]) == sorted(titles(owner))
    assert listed(owner, pin="unpinned", trash="yes") == ["Binned"]
    cells = re.findall(r"field-pin\b[^>]*>(.*?)</td>", pages(owner).get(NOTES, {"o": "5"}).text, re.DOTALL)
    assert list(map(words, cells))[:4] == ["Pinned", "Pinned", "Loads from a set", "Its tag has no effect"]


@pytest.mark.parametrize("pinned_now", [True, False])
def test_restoring_a_version_from_its_page_leaves_the_pin(owner, pinned_now):
    row = note(owner, "Rules", "First", pinned=not pinned_now)
    update_note(owner, note_id=row.id, body="Second", tags=["always-load"] if pinned_now else [])
    page = pages(owner).post(reverse("admin:note_act", args=[row.id]), {"act": "restore", "version": 1}, follow=True)
    assert ("<p>First</p>" in page.text, 'name="unpin"' in page.text) == (True, pinned_now)


def test_the_builder_names_the_members_for_whom_a_pin_or_a_set_does_not_load(owner, teammate, team, site_project):
    def warnings(scope=site_project.id):
        page = pages(owner).get(BUILDER, {"scope": scope}).text
        return [words(each) for each in re.findall(r'builder-missed">(.*?)</p>', page, re.DOTALL)]

    leads = create_space(owner, name="Leads")
    kit = create_set(owner, name="Kit", notes=[note(owner, "In", space=leads.id).id], space=leads.id)
    pin_note(owner, scope=site_project.id, note=note(owner, "Common", space=team.id).id)
    assert warnings() == []
    attach_set(owner, context_set_id=kit.id, scope=site_project.id)
    assert warnings() == ["This set won't load for those who can't read its home space: teammate"]
    add_member(owner, space=leads.id, username="teammate", role="reader")
    for scope in (site_project.id, "personal"):
        pin_note(owner, scope=scope, note=note(owner, "Private").id)
    assert warnings() == ["This won't load for those who can't read the note, or the set that holds it: teammate"]
    assert warnings("personal") == []


def test_the_builder_shows_the_same_count_under_any_budget(owner):
    note(owner, "Markup", "<b>a & b</b> " * 60, pinned=True)

    def counts(budget):
        set_budget(owner, scope="personal", tokens=budget)
        return re.findall(r'builder-tokens">([\d,]+) tokens', pages(owner).get(BUILDER).text)

    assert counts(100) == counts(5000) != []


def test_the_builders_picker_folds_titles_as_search_does(owner):
    row = note(owner, "Crème brûlée", "Eggs.")
    note(owner, "Soup", "Leeks.")
    assert pages(owner).get(BUILDER, {"q": "ＲＥＭＥ"}).context["picks"] == [row]
