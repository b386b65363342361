import pytest
from django.urls import reverse
from playwright.sync_api import expect

from contexts.curation import budgets, sets
from memory.identity.spaces.members import change_role
from tests.contexts.helpers import memory, note, start, titles
from tests.fixtures.people import pages

BUILDER = "/admin/context/"


@pytest.mark.django_db(transaction=True)
def test_dragging_a_set_above_a_pin_moves_the_gauge_the_cutoff_and_the_preview(owner, browser_page, live_server):
    note(owner, "Long pin", "word " * 150, pinned=True)
    members = [note(owner, "First", "<b>茶</b> & " * 5), note(owner, "Second", "お茶 " * 15)]
    sets.attach_set(
        owner, context_set_id=sets.create_set(owner, name="Guides", notes=[m.id for m in members]).id, scope="personal"
    )
    budgets.set_budget(owner, scope="personal", tokens=200)
    page = browser_page
    page.context.add_cookies(
        [{"name": name, "value": cookie.value, "url": live_server.url} for name, cookie in pages(owner).cookies.items()]
    )
    page.goto(BUILDER)
    slots, cutoff = page.locator("#ranking > li"), page.locator("li:has(> .builder-cutoff)")

    def shows(loaded, first_left_out):
        expect(cutoff).to_contain_text(first_left_out)
        reply = start(owner)
        assert titles(owner) == loaded
        assert page.locator("#gauge").get_attribute("value") == str(reply["tokens"])
        assert page.locator("#preview").text_content() == reply["text"]
        return reply["tokens"]

    before = shows(["Long pin"], "First")
    slots.nth(1).locator(".builder-handle").drag_to(slots.nth(0), target_position={"x": 10, "y": 2}, steps=5)
    assert shows(["First", "Second"], "Long pin") != before

    expect(page.locator(".htmx-settling")).to_have_count(0)
    page.get_by_role("button", name="Move Long pin up").press("Enter")
    assert shows(["Long pin"], "First") == before
    expect(page.get_by_role("button", name="Move Long pin up")).to_be_focused()


def test_pinning_muting_and_the_budget_from_the_builder(owner):
    client, row, fact = pages(owner), note(owner, "Kiln", "Firing takes hours."), memory(owner, "I like tea.")
    note(owner, "Unrelated")
    assert client.get(BUILDER, {"q": "firing"}).context["picks"] == [row]
    client.post(BUILDER, {"pick": row.id})
    client.post(BUILDER, {"mute": fact.category_id})
    assert titles(owner) == ["Kiln"]
    client.post(BUILDER, {"unmute": fact.category_id})
    client.post(BUILDER, {"unpin": row.id, "order": row.id})
    client.post(BUILDER, {"tokens": "900", "items": ""})
    assert (titles(owner), start(owner)["budget"]) == (["Facts"], 900)
    assert client.get(BUILDER, {"max_tokens": 10}).context["composed"].text == ""
    assert "whole number" in client.post(BUILDER, {"tokens": "many"}).text
    assert client.get(BUILDER, {"max_tokens": "-4"}).status_code == client.get(BUILDER, {"q": "\0"}).status_code == 400


def test_making_editing_and_deleting_a_set(owner, team, site_project):
    client, one, two = pages(owner), note(owner, "One"), note(owner, "Two")
    address = client.post(f"{BUILDER}sets/add/?scope={site_project.id}", {"name": "Guides", "space": team.id}).url
    for change in (
        {"pick": one.id},
        {"pick": two.id},
        {"order": [one.id, two.id], "down": one.id},
        {"name": "Renamed"},
    ):
        assert client.post(address, change).status_code == 302
    assert titles(owner, project=site_project.id) == ["Two", "One"]
    client.post(address, {"remove": two.id})
    assert titles(owner, project=site_project.id) == ["One"]
    assert "Renamed" in client.get(address).text
    client.post(address.replace("?", "delete/?"))
    assert not sets.list_sets(owner)


def test_a_reader_sees_a_projects_context_but_cannot_change_it(owner, teammate, team, site_project):
    row = note(owner, "Rules", pinned=True, folder="site/", space=team.id)
    change_role(owner, space=team.id, username="teammate", role="reader")
    text = pages(teammate).post(f"{BUILDER}?scope={site_project.id}", {"unpin": row.id}).text
    assert ("Rules" in text, "Unpin" in text, 'role="alert"' in text) == (True, False, True)
    assert titles(owner, project=site_project.id) == ["Rules"]


def test_one_click_pins_a_memory_and_one_mutes_its_category(owner):
    client, fact = pages(owner), memory(owner, "I like tea.")
    assert f"pin-memory/{fact.id}/" in client.get(reverse("admin:memory", args=[fact.id])).text
    assert "is now a pinned note" in client.post(f"{BUILDER}pin-memory/{fact.id}/", follow=True).text
    assert "Unmute" in client.post(f"/admin/categories/{fact.category_id}/mute/", follow=True).text
    assert [item["via"] for item in start(owner)["items"]] == ["tag"]


def test_the_pin_button_says_when_it_would_share_a_private_memory(owner, site_project):
    private, of_project = memory(owner, "I like tea."), memory(owner, "We bill in yen.", project=site_project)
    shown = [pages(owner).get(reverse("admin:memory", args=[row.id])).text for row in (private, of_project)]
    assert ["Share as a pinned note" in text for text in shown] == [False, True]
