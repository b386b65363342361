import pytest
from django.db import IntegrityError, connection, transaction

from memory.core.errors import Conflict
from memory.identity.accounts import invitations, sso
from memory.identity.applications.services import create_application
from memory.identity.keys import create_key
from memory.identity.models import User
from tests.fixtures.people import PASSWORD, Api, api, person
from tests.support.upgrades import migrate_data


@pytest.mark.parametrize(("first", "second"), [("kai", "KAI"), ("Émile", "émile"), ("οδος", "ΟΔΟΣ")])
def test_a_name_is_taken_in_every_case(tenant_admin, owner, first, second):
    person(first, tenant="rival")
    assert api(tenant_admin).post("/users", {"username": second, "password": PASSWORD}).status_code == 409
    token = invitations.invite(tenant_admin, invitee="Kai").path.strip("/").rpartition("/")[2]
    with pytest.raises(Conflict):
        invitations.accept(token, username=second, password=PASSWORD)
    assert invitations.find(token)
    with pytest.raises(IntegrityError), transaction.atomic():
        User.objects.filter(id=owner.user.id).update(username=second)


def test_an_applications_ids_keep_their_case(tenant_admin):
    bot = create_application(tenant_admin, name="Bot")
    secret = create_key(tenant_admin, name="bot", scope="delegate", application=bot.id).secret
    assert len({Api(secret, {"Daybook-User": name}).get("/me").json()["id"] for name in ("ab", "AB")}) == 2


def test_twins_from_before_the_rule_are_migrated_and_all_sign_in(db, settings):
    names = ["kai@example.com", "Kai@example.com", "KAI@example.com"]
    users = [person(f"user{number}").user for number in range(3)]
    [rule] = (each for each in User._meta.constraints if each.name == "username_once_in_any_case")
    connection.cursor().execute("SET CONSTRAINTS ALL IMMEDIATE")
    with connection.schema_editor() as editor:
        editor.remove_constraint(User, rule)
        for user, name in zip(users, names, strict=True):
            User.objects.filter(id=user.id).update(username=name)
        migrate_data("memory", "0023_languages_and_twins")
        editor.add_constraint(User, rule)
    connection.cursor().execute("SET CONSTRAINTS ALL DEFERRED")

    settings.DAYBOOK_OIDC_TENANT = "acme"
    for user, name in reversed(list(zip(users, names, strict=True))):
        token = Api().post("/auth/token", {"username": name, "password": PASSWORD}).json()["access"]
        assert Api(token).patch("/me", {"timezone": "Asia/Tokyo"}).json()["id"] == str(user.id)
        assert sso.user_for({"iss": "provider", "sub": name, "email": name, "email_verified": True}) == user
    User.objects.filter(id=users[0].id).update(username="gone")
    with pytest.raises(Conflict):
        person(names[0])
