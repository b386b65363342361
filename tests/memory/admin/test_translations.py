import pytest
from django.contrib.admin.utils import label_for_field
from django.test import Client
from django.utils import translation

from memory.admin.base.site import site
from tests.fixtures.people import api, pages


@pytest.mark.parametrize(
    ("language", "word"), [("zh-CN", "智能体密钥"), ("ja", "エージェントキー"), ("fr", "Agent keys")]
)
def test_pages_follow_the_browsers_language_and_the_api_does_not(owner, language, word):
    headers = {"Accept-Language": language}
    assert word in pages(owner).get("/admin/", headers=headers).text
    assert api(owner).get("/spaces/none", headers=headers).json()["message"] == "No such space."


def test_logging_in_to_the_api_answers_in_english(db):
    reply = Client(headers={"Accept-Language": "ja"}).post(
        "/api/v1/auth/token", {"username": "a", "password": "b"}, "application/json"
    )
    assert reply.json()["message"] == "Wrong username or password."


@pytest.mark.parametrize("language", ["ja", "zh-hans"])
def test_every_column_of_every_list_is_translated(language):
    with translation.override(language):
        labels = [
            str(label_for_field(column, listing.model, listing))
            for listing in site._registry.values()
            for column in listing.list_display
        ]
    assert len(labels) > 20
    assert [label for label in labels if label.isascii()] == []
