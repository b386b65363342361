import pytest

from tests.fixtures.people import api, pages


@pytest.mark.parametrize(
    ("language", "word"), [("zh-CN", "智能体密钥"), ("ja", "エージェントキー"), ("fr", "Agent keys")]
)
def test_pages_follow_the_browsers_language_and_the_api_does_not(owner, language, word):
    headers = {"Accept-Language": language}
    assert word in pages(owner).get("/admin/", headers=headers).text
    assert api(owner).get("/spaces/none", headers=headers).json()["message"] == "No such space."
