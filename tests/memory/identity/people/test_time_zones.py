import pytest
from django.test import Client

from memory.identity.applications.services import create_application
from memory.identity.keys import create_key
from memory.identity.models import AuditEvent, User
from tests.fixtures.people import PASSWORD, Api, api, pages, person
from tests.memory.identity.accounts.test_sso import provider, sign_on  # noqa: F401
from tests.support.forms import forms_in
from tests.support.upgrades import migrate_data

KAI = {"username": "kai", "password": PASSWORD}


@pytest.fixture(autouse=True)
def machine(settings):
    settings.DAYBOOK_MACHINE_ZONE = "Europe/Lisbon"


def browser_in(zone):
    browser = Client()
    browser.cookies["daybook_zone"] = zone
    return browser


def zone_of(name="kai"):
    return User.objects.get(username=name).timezone


def test_the_first_login_takes_the_browsers_zone_and_no_later_one_does(tenant_admin):
    assert api(tenant_admin).post("/users", KAI).json()["timezone"] == "Europe/Lisbon"
    for nonsense in ("", "Mars/Olympus", "../../etc/passwd"):
        assert browser_in(nonsense).post("/admin/login/", KAI).status_code == 302
    Api().post("/auth/token", KAI)
    assert zone_of() == "Europe/Lisbon"
    assert "Asia/Shanghai" in browser_in("Asia/Shanghai").post("/admin/login/?next=/admin/", KAI, follow=True).text
    browser_in("America/Lima").post("/admin/login/", KAI)
    assert zone_of() == "Asia/Shanghai"


@pytest.mark.parametrize(("chosen", "expected"), [("", "Asia/Tokyo"), ("UTC", "UTC")])
@pytest.mark.parametrize("way", ["invitation", "page"])
def test_only_a_zone_picked_in_a_form_counts_as_chosen(way, chosen, expected, tenant_admin):
    if way == "invitation":
        link = api(tenant_admin).post("/invitations", {"invitee": "Kai"}).json()["path"]
        assert '<option value="" selected>' in Client().get(link).text
        browser_in("Asia/Tokyo").post(link, {**KAI, "timezone": chosen})
    else:
        admin = pages(tenant_admin)
        assert '<option value="" selected>' in admin.get("/admin/memory/user/add/").text
        admin.post("/admin/memory/user/add/", {**KAI, "timezone": chosen})
        own_page = admin.get(f"/admin/memory/user/{User.objects.get(username='kai').id}/").text
        assert f'<option value="{chosen}" selected>' in own_page
        browser_in("Asia/Tokyo").post("/admin/login/", KAI)
    assert zone_of() == expected


def test_a_session_that_began_with_no_zone_reports_it_once(sign_on, owner, settings):  # noqa: F811
    settings.DAYBOOK_OIDC_CREATE_USERS = True
    first_page = sign_on("1", "kai@example.com")
    assert (zone_of("kai@example.com"), "/admin/account/zone/" in first_page.text) == ("Europe/Lisbon", True)
    report = next(form for form in forms_in(first_page.text, "/admin/") if form.action == "/admin/account/zone/")
    for zone in ("Asia/Tokyo", "America/Lima"):
        first_page.client.cookies["daybook_zone"] = zone
        assert report.send(first_page.client).status_code == 204
    assert zone_of("kai@example.com") == "Asia/Tokyo"
    assert "/admin/account/zone/" not in first_page.client.get("/admin/").text


def test_people_and_applications_start_from_their_makers_chosen_zone_or_else_the_machines(tenant_admin, superuser):
    admin = api(tenant_admin)
    assert admin.post("/applications", {"name": "Bot"}).json()["timezone"] == "Europe/Lisbon"
    api(superuser).post("/tenants", {"slug": "b", "name": "B", "admin_username": "b", "admin_password": PASSWORD})
    assert zone_of("b") == "Europe/Lisbon"
    admin.patch("/me", {"timezone": "Asia/Tokyo"})
    assert admin.post("/applications", {"name": "Bot"}).json()["timezone"] == "Asia/Tokyo"
    assert admin.post("/users", KAI).json()["timezone"] == "Asia/Tokyo"


def test_an_applications_new_zone_moves_only_users_who_named_none(tenant_admin):
    bot = create_application(tenant_admin, name="Bot", timezone="Asia/Tokyo")
    key = create_key(tenant_admin, name="bot", scope="delegate", application=bot.id).secret
    Api(key, {"Daybook-User": "named", "Daybook-Timezone": "Asia/Tokyo"}).get("/me")
    Api(key, {"Daybook-User": "silent"}).get("/me")
    api(tenant_admin).patch(f"/applications/{bot.id}", {"timezone": "America/Lima"})
    assert dict(bot.users.values_list("external_id", "timezone")) == {"named": "Asia/Tokyo", "silent": "America/Lima"}


def test_the_upgrade_leaves_only_an_unchosen_utc_to_the_browser(db):
    _, saver, _ = person("silent"), person("saver"), person("parisian")
    api(saver).patch("/me", {"timezone": "UTC"})
    User.objects.update(timezone="UTC", timezone_chosen=False)
    User.objects.filter(username="parisian").update(timezone="Europe/Paris")
    AuditEvent.objects.filter(action="user.update").update(details={})  # As that release recorded them.
    migrate_data("memory", "0005_chosen_time_zones")
    for name in ("silent", "saver", "parisian"):
        browser_in("Asia/Tokyo").post("/admin/login/", {"username": name, "password": PASSWORD})
    assert [*map(zone_of, ("silent", "saver", "parisian"))] == ["Asia/Tokyo", "UTC", "Europe/Paris"]


def test_a_real_browser_gives_its_zone_at_login_or_from_its_first_page(browser_page, owner, teammate, live_server):
    page = browser_page
    page.context.new_cdp_session(page).send("Emulation.setTimezoneOverride", {"timezoneId": "Asia/Shanghai"})
    page.goto("/admin/login/?next=/admin/account/")
    page.fill("[name=username]", "owner")
    page.fill("[name=password]", PASSWORD)
    page.keyboard.press("Enter")
    page.wait_for_selector("text=Your time zone is Asia/Shanghai")
    assert zone_of("owner") == "Asia/Shanghai"

    page.context.clear_cookies()
    session = pages(teammate).cookies["sessionid"].value
    page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
    with page.expect_response("**/account/zone/"):
        page.goto("/admin/")
    assert zone_of("teammate") == "Asia/Shanghai"
