import pytest
from django.contrib.sessions.models import Session
from django.urls import reverse
from playwright.sync_api import expect

from memory.notes.models import Note
from memory.notes.services import create_note, trash_note, update_note
from tests.contexts.helpers import titles
from tests.fixtures.people import PASSWORD, pages, person

pytestmark = pytest.mark.django_db(transaction=True)
BUILDER = "/admin/context/"


@pytest.fixture
def page(owner, browser_page, live_server):
    """Is logged in as the owner. It answers yes to leaving a page, and lists those questions in `warnings`."""
    cookies = pages(owner).cookies.items()
    browser_page.context.add_cookies([{"name": name, "value": c.value, "url": live_server.url} for name, c in cookies])
    browser_page.warnings = []
    browser_page.on("dialog", lambda dialog: (browser_page.warnings.append(dialog.type), dialog.accept()))
    return browser_page


def type_into(page, note, text):
    page.goto(reverse("admin:note_edit", args=[note.id]))
    page.locator("#id_body").click()
    page.locator("#id_body").fill(text)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def log_in(page, username):
    page.locator("[name=username]").fill(username)
    page.locator("[name=password]").fill(PASSWORD)
    with page.expect_navigation():
        page.locator("[name=password]").press("Enter")


def test_back_then_save_meets_the_teammates_words(owner, teammate, team, page):
    note = create_note(owner, space=team.id, title="Plan", body="Old")
    type_into(page, note, "My words")
    page.get_by_role("link", name="Cancel").click()
    expect(page.locator("#id_body")).to_have_count(0)
    update_note(teammate, note_id=note.id, version=note.version, title="Their title", body="Their words")
    page.go_back()
    expect(page.locator("#id_body")).to_have_value("My words")

    press(page, "Save")
    expect(page.locator("[data-conflict] pre")).to_have_text(["Their words", "My words"])
    assert Note.objects.get().body == "Their words"
    press(page, "Save over it")
    expect(page.get_by_text("The note was saved.")).to_be_visible()
    assert Note.objects.values_list("title", "body").get() == ("Their title", "My words")
    assert page.warnings == ["beforeunload"]
    page.wait_for_function("() => !Object.keys(sessionStorage).some((key) => key.includes('draft'))")


def test_a_draft_that_left_a_conflict_meets_it_again(owner, teammate, team, page):
    note = create_note(owner, space=team.id, title="Plan", body="Old")
    type_into(page, note, "My words")
    update_note(teammate, note_id=note.id, version=note.version, body="Their words")
    press(page, "Save")
    expect(page.locator("[data-conflict] pre")).to_have_text(["Their words", "My words"])
    page.go_back()
    expect(page.locator("#id_body")).to_have_value("My words")
    press(page, "Save")
    expect(page.locator("[data-conflict] pre")).to_have_text(["Their words", "My words"])
    assert Note.objects.get().body == "Their words"

    page.locator("#id_body").fill("Their words and mine")
    page.goto(reverse("admin:note", args=[note.id]))
    page.goto(reverse("admin:note_edit", args=[note.id]))
    press(page, "Save")
    expect(page.locator("[data-conflict] pre")).to_have_text(["Their words", "Their words and mine"])
    press(page, "Save over it")
    expect(page.get_by_text("The note was saved.")).to_be_visible()
    page.wait_for_function("() => !Object.keys(sessionStorage).some((key) => key.includes('draft'))")


def test_a_draft_survives_an_ended_login_and_the_trash_but_is_not_shown_to_another_user(owner, teammate, team, page):
    note = create_note(owner, space=team.id, title="Plan", body="Old")
    type_into(page, note, "My words")
    Session.objects.all().delete()
    press(page, "Save")
    expect(page.get_by_text("Your login had ended")).to_be_visible()
    log_in(page, "owner")
    expect(page.locator("#id_body")).to_have_value("My words")
    press(page, "Save")
    expect(page.get_by_text("The note was saved.")).to_be_visible()

    type_into(page, note, "Private thoughts")
    Session.objects.all().delete()
    press(page, "Save")
    log_in(page, "teammate")
    expect(page.locator("#id_body")).to_have_value("My words")
    assert "Private" not in page.evaluate("JSON.stringify(sessionStorage)")

    type_into(page, note, "Too late")
    trash_note(owner, note_id=note.id)
    page.reload()
    expect(page.locator("#typed")).to_contain_text("Too late")


def test_a_draft_brings_back_the_people_who_were_picked_by_keyboard(owner, team, page):
    for name in ("ana", "ben", "chi"):
        person(name)
    for address, names in (
        (reverse("admin:space", args=[team.id]), ["ana"]),
        (f"{reverse('admin:members_add')}?space={team.id}", ["ben", "chi"]),
    ):
        page.goto(address)
        for name in names:
            page.locator("label[for=id_username], label[for=id_people]").click()
            page.keyboard.type(name)
            expect(page.locator(".select2-results__option")).to_have_text([name])
            page.keyboard.press("Enter")
        page.reload()
        expect(page.locator(".select2-selection")).to_contain_text(names[-1])
        press(page, "Add")
        expect(page.locator(".db-draft")).to_have_count(0)
    assert team.memberships.filter(user__username__in=["ana", "ben", "chi"]).count() == 3


def test_the_picker_suggests_people_for_text_that_comes_without_a_key(owner, team, page):
    page.goto(f"{reverse('admin:members_add')}?space={team.id}")
    page.locator("label[for=id_people]").click()
    for name in ("ana", "山田"):
        person(name)
        page.keyboard.insert_text(name)
        expect(page.locator(".select2-results__option")).to_have_text([name])
        page.keyboard.press("Enter")
    press(page, "Add")
    expect(page.get_by_text("People added: 2.")).to_be_visible()


def test_a_list_on_a_phone_cuts_no_text_off_and_its_filters_take_the_focus(owner, page):
    create_note(owner, title="A title that takes several lines on a phone " * 3, body="Words")
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(reverse("admin:memory_note_changelist"))
    cell = page.locator("#result_list .field-title")
    assert cell.evaluate("cell => cell.scrollHeight <= cell.clientHeight")

    opener = page.get_by_role("button", name="Filters")
    opener.press("Enter")
    expect(page.locator("#changelist-filter")).to_be_focused()
    page.keyboard.press("Escape")
    expect(opener).to_be_focused()


def test_the_builder_pins_once_shows_a_failed_save_and_leads_to_the_login(owner, page):
    for title in ("One", "Two", "Three"):
        create_note(owner, title=title, body="Words")
    page.goto(BUILDER)
    pin = page.locator("#pick-1")
    pin.click()
    expect(page.locator("#ranking > li")).to_have_count(1)
    expect(page.locator(".htmx-settling")).to_have_count(0)
    pin.dispatch_event("click", {"detail": 2})  # The rest of a double click, on the row that has moved up.

    page.route("**/context/", lambda route: route.fulfill(status=503, body="Down"), times=1)
    pin.click()
    expect(page.get_by_text("Your change may not have been saved.")).to_be_visible()
    assert len(titles(owner)) == 1

    Session.objects.all().delete()
    pin.click()
    log_in(page, "owner")
    expect(page.locator("#ranking > li")).to_have_count(1)
