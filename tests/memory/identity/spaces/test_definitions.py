import pytest
from django.urls import reverse

from memory.identity.spaces import policy
from memory.identity.spaces.services import update_space
from memory.memories.category_labels import BUILT_IN
from reflection.profile.fields import LABELS
from reflection.rules.models import LearningRule
from tests.fixtures.people import api, pages

PLAN = {"name": "plan", "description": "What they pay for", "examples": ["Free", "1,200 seats"]}
BARE = {"name": "seats", "description": "", "examples": []}


def test_every_built_in_name_is_reserved():
    assert (set(policy.BUILT_IN_FIELDS), set(policy.BUILT_IN_CATEGORIES)) == (set(LABELS), set(BUILT_IN))


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("patch", "/spaces/personal", {}),
        ("post", "/spaces", {"name": "Shop"}),
        ("post", "/applications", {"name": "Support"}),
        ("put", "/learning-rules", {"data_source": "support"}),
    ],
)
def test_each_route_stores_whole_definitions(tenant_admin, method, path, body):
    given = {"profile_fields": [PLAN, {"name": " seats "}], "categories": [{"name": "seats", "examples": None}]}
    reply = getattr(api(tenant_admin), method)(path, body | given).json()
    assert (reply["profile_fields"], reply["categories"]) == ([PLAN, BARE], [BARE])


@pytest.mark.parametrize(
    ("field", "given"),
    [
        ("profile_fields", [{"name": f"field {number}"} for number in range(21)]),
        ("profile_fields", [{"name": "x" * 65}]),
        ("profile_fields", [{"name": "a/b"}]),
        ("profile_fields", [{"name": "a\nb"}]),
        ("profile_fields", [{"name": "plan"}, {"name": "Plan"}]),
        ("profile_fields", [{"name": "Home"}]),
        ("profile_fields", [{"description": "No name"}]),
        ("profile_fields", [{"name": "plan", "example": "Free"}]),
        ("profile_fields", ["plan"]),
        ("categories", [{"name": "Events"}]),
        ("categories", [{"name": "billing", "description": "x" * 201}]),
        ("categories", [{"name": "billing", "examples": list("abcdef")}]),
        ("categories", [{"name": "billing", "examples": ["x" * 101]}]),
    ],
)
def test_a_wrong_definition_is_refused(owner, field, given):
    response = api(owner).patch("/spaces/personal", {field: given})
    assert (response.status_code, field in response.text) == (400, True)


def test_secrets_are_masked(owner):
    secret = "ghp_" + "a1B2c3" * 6
    given = [{"name": "token", "description": f"Such as {secret}", "examples": [secret]}]
    assert secret not in str(update_space(owner, space="personal", profile_fields=given).profile_fields)


def test_the_form_reads_lines_and_leaves_untouched_ones_as_stored(owner):
    odd = {"name": "size", "description": "S | M | L", "examples": ["big, very"]}
    space = update_space(owner, space="personal", profile_fields=[odd])
    url, line = reverse("admin:space_settings", args=[space.id]), "size | S | M | L | big, very"
    assert line in pages(owner).get(url).text
    lines = f"{line}\r\n\r\nplan｜What they pay for｜Free、1,200 seats\r\nseats"
    assert pages(owner).post(url, {"profile_fields": lines}).status_code == 302
    space.refresh_from_db()
    assert space.profile_fields == [odd, PLAN, BARE]
    assert "What they pay for" in pages(owner).get(reverse("admin:space", args=[space.id])).text
    assert "is built in" in pages(owner).post(url, {"categories": "facts"}).text
    assert "three parts" in pages(owner).post(url, {"categories": "a | b | c | d"}).text


def test_the_pages_of_rules_and_applications_have_them(tenant_admin):
    client, line = pages(tenant_admin), "plan | What they pay for | Free, 1,200 seats"
    space = tenant_admin.user.personal_space_id
    client.post(reverse("admin:learning_rule_add"), {"data_source": "shop", "space": space, "categories": line})
    rule = LearningRule.objects.get(categories=[PLAN])
    assert line in client.get(reverse("admin:learning_rule", args=[rule.id])).text
    assert "What they pay for" in client.get(reverse("admin:learning")).text
    form = {"name": "Support", "timezone": "UTC", "profile_fields": line}
    assert "What they pay for" in client.post(reverse("admin:application_add"), form, follow=True).text
