import csv
import io
import re

import pytest
from django.urls import reverse
from django.utils import translation
from django.utils.html import strip_tags

from memory.identity.applications.services import create_application
from memory.identity.keys import create_key, revoke_key
from memory.identity.models import Project, User
from memory.identity.people.services import update_user
from memory.identity.spaces.members import change_role
from memory.identity.spaces.projects import create_project
from memory.jobs.definitions import jobs
from memory.jobs.models import JobRun
from memory.notes.services import create_note
from tests.fixtures.people import api, pages, person
from tests.support.forms import forms_in, is_chrome, open_form


@pytest.fixture(autouse=True)
def _language_put_back():
    """A request leaves its language active in the thread."""
    with translation.override(translation.get_language()):
        yield


def words_in(response, element_id):
    inside = re.search(rf'<(\w+)[^>]* id="{element_id}">(.*?)</\1>', response.text, re.DOTALL)[2]
    return " ".join(strip_tags(inside.replace("><", "> <")).split())


def table(reader, name, **query):
    body = pages(reader).get(reverse(f"admin:{name}_csv"), query).getvalue()
    return list(csv.reader(io.StringIO(body.decode("utf-8-sig"))))[1:]


def press_the_button(browser, response, address, **changes):
    form = next(form for form in forms_in(response.text, address) if not is_chrome(form))
    return form.send(browser, **form.buttons[0], **changes)


def test_every_picker_starts_empty_and_brings_its_script(owner, team, tenant_admin):
    browser = pages(tenant_admin)
    for address, name in (
        (reverse("admin:space", args=[team.id]), "username"),
        (reverse("admin:members_add"), "people"),
        (reverse("admin:application_add"), "inspectors"),
        (reverse("admin:person_offboard", args=[owner.user.id]), "successor"),
    ):
        page = browser.get(address)
        forms = forms_in(page.text, address)
        (picker,) = (each for form in forms for each in form.controls if each.suggestions)
        assert (picker.name, any(picker.options)) == (name, False)
        assert page.text.count("people_picker") == 1


def test_a_space_suggests_only_those_who_are_not_in_it(owner, team, outsider):
    person("newcomer")
    browser, address = pages(owner), reverse("admin:space", args=[team.id])
    form = next(form for form in forms_in(browser.get(address).text, address) if form.data.get("username") == [""])
    suggestions = next(each.suggestions for each in form.controls if each.suggestions)
    assert [each["id"] for each in browser.get(suggestions).json()["results"]] == ["newcomer"]
    assert pages(outsider).get(suggestions).status_code == 404
    assert "teammate is already a member" in form.send(browser, username="teammate").text
    assert "No active colleague is called outsider" in form.send(browser, username="outsider").text

    several = f"{reverse('admin:members_add')}?space={team.id}"
    assert several in browser.get(address).text
    open_form(browser, f"{several}&person=newcomer&person=outsider").send(browser)
    assert team.memberships.count() == 3


def test_inspectors_stay_until_they_are_taken_out(tenant_admin, owner, teammate):
    application = create_application(tenant_admin, name="Bot", inspectors=["owner", "teammate"])
    update_user(tenant_admin, user_id=teammate.user.id, is_active=False)
    browser, address = pages(tenant_admin), reverse("admin:application_settings", args=[application.id])
    assert open_form(browser, address).send(browser, name="Robot").status_code == 302
    assert application.inspectors.count() == 2
    open_form(browser, address).send(browser, inspectors=None)
    assert application.inspectors.count() == 0


def test_a_persons_page_shows_spaces_and_keys_but_names_only_the_viewers_keys(owner, team, tenant_admin, outsider):
    theirs = create_key(owner, name="Job hunt", scope="read").key
    revoke_key(owner, key_id=create_key(owner, name="Old", scope="write").key.id)
    create_key(tenant_admin, name="Laptop", scope="write")
    address = reverse("admin:person", args=[owner.user.id])
    page = pages(tenant_admin).get(address)
    assert words_in(page, "spaces") == "Spaces Team Owner Add to a space"
    assert re.match(r"Agent keys Read Made [^:]+ Expires Never Only they", words_in(page, "keys"))
    assert not any(private in page.text for private in (theirs.name, theirs.prefix, str(theirs.id)))
    assert "Laptop" in words_in(pages(tenant_admin).get(reverse("admin:person", args=[tenant_admin.user.id])), "keys")
    assert [pages(actor).get(address).status_code for actor in (owner, outsider)] == [403, 404]


def test_a_chosen_language_holds_at_once_on_every_page_and_not_in_the_api(owner):
    browser, address = pages(owner), reverse("admin:account")
    open_form(browser, address).send(browser, language="ja")
    assert "保存しました" in str(next(iter(browser.get(address).context["messages"])))
    for page in ("/admin/", "/admin/memory/note/", "/memory-manage", "/admin/no-such-page/"):
        assert '<html lang="ja"' in browser.get(page, headers={"Accept-Language": "zh-CN"}).text
    assert api(owner).get("/me")["Content-Language"] == browser.get("/api/v1/me")["Content-Language"] == "en"

    open_form(browser, address).send(browser, language="")
    assert "Saved." in browser.get(address).text
    assert browser.get("/admin/", headers={"Accept-Language": "zh-CN"})["Content-Language"] == "zh-hans"
    assert User.objects.get().language == ""


def pin(actor, path, **options):
    create_note(actor, path=f"{path}.md", title=path.rpartition("/")[2], body="Text.", tags=["always-load"], **options)


def test_marking_a_project_first_says_which_pins_move(owner):
    pin(owner, "site/Rules")
    pin(owner, "blog/Tone")
    browser, address = pages(owner), reverse("admin:project_add")
    asked = press_the_button(browser, browser.get(address), address, name="Site", path="site")
    assert words_in(asked, "pin-moves") == (
        "Rules Now Loads for you, in every session Afterwards Loads for you, in the project Site"
    )
    asked = press_the_button(browser, asked, address, path="blog")
    assert (words_in(asked, "pin-moves").split()[0], Project.objects.count()) == ("Tone", 0)
    press_the_button(browser, asked, address)
    press_the_button(browser, browser.get(address), address, name="Empty", path="empty")
    assert sorted(Project.objects.values_list("path", flat=True)) == ["blog", "empty"]


def test_unmarking_a_project_says_which_pins_move_even_those_added_meanwhile(owner, teammate, team):
    project = create_project(owner, space=team.id, path="site")
    pin(owner, "site/Rules", space=team.id)
    browser, address = pages(owner), reverse("admin:project_unmark", args=[project.id])
    opened = browser.get(address)
    assert words_in(opened, "pin-moves").endswith("in the project site Afterwards Loads for nobody")
    pin(teammate, "site/Tone", space=team.id)
    asked = press_the_button(browser, opened, address)
    assert ("Tone" in words_in(asked, "pin-moves"), Project.objects.count()) == (True, 1)
    press_the_button(browser, asked, address)
    assert Project.objects.count() == 0


def test_the_audit_log_says_what_changed_and_to_whom(tenant_admin, teammate, team):
    for change in ({"is_tenant_admin": True}, {"is_active": False}, {"is_active": True}):
        update_user(tenant_admin, user_id=teammate.user.id, **change)
    change_role(tenant_admin, space=team.id, username="teammate", role="reader")
    rows = [row[1:] for row in table(tenant_admin, "memory_auditevent", q="teammate", actor="tenant-admin")]
    assert rows == [
        ["tenant-admin", "Member: role changed (role: Writer → Reader)", "", "teammate", "Team"],
        ["tenant-admin", "User: reactivated", "", "teammate", ""],
        ["tenant-admin", "User: deactivated", "", "teammate", ""],
        ["tenant-admin", "User: made a tenant admin", "", "teammate", ""],
    ]


@pytest.mark.parametrize("name", ["memory_space", "memory_project"])
def test_the_personal_space_is_found_by_its_translated_title(owner, team, name):
    for space in (None, team.id):
        create_project(owner, space=space, path="site")
    User.objects.update(language="ja")
    assert len(table(owner, name, q="個人")) == 1


def test_a_job_run_is_found_by_its_title_or_the_name_of_a_job_that_is_gone(superuser):
    for job in ("housekeeping", "retired"):
        JobRun.objects.create(job=job)
    for title in (str(jobs["housekeeping"].title), "retired"):
        assert [row[0] for row in table(superuser, "memory_jobrun", q=title)] == [title]
