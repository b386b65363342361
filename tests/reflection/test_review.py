import pytest
from playwright.sync_api import expect

from memory.identity.spaces.members import add_member
from memory.identity.spaces.projects import create_project
from memory.identity.spaces.services import update_space
from memory.memories.models import Memory
from reflection.review import count_new_by_day, list_inbox
from reflection.rules.models import LearningRule
from tests.fixtures.memories import learn, remember, texts
from tests.fixtures.people import PASSWORD, api, pages, person
from tests.support.forms import open_form

KYOTO, OSAKA, TEA = "I live in Kyoto.", "I moved to Osaka.", "I like <b>tea</b>."


@pytest.fixture
def waiting(owner):
    update_space(owner, space="personal", hold_for_review=True)
    return [remember(owner, text, on=on).id for on, text in enumerate([KYOTO, OSAKA, TEA], 1)]


def test_bulk_review_is_all_or_none(owner, outsider, waiting):
    client, foreign = api(owner), remember(outsider, TEA).id
    assert client.post("/memories/review", {"accept": [*waiting, foreign]}).status_code == 404
    assert client.post("/memories/review", {"accept": waiting, "reject": waiting[:1]}).status_code == 400
    assert len(texts("pending")) == 3
    reviewed = client.post("/memories/review", {"accept": waiting[1::-1], "reject": waiting[2:]})
    assert reviewed.json() == {"accepted": 2, "rejected": 1}
    assert (texts("superseded"), texts("rejected")) == ([KYOTO], [TEA])


def test_a_rows_button_ignores_the_boxes_and_an_edit_accepts(owner, waiting):
    client = pages(owner)
    assert "I like &lt;b&gt;tea" in client.get("/admin/review/").text
    client.post("/admin/review/", {"chosen": waiting, "reject": waiting[0]})
    client.post(f"/admin/review/{waiting[2]}/", {"text": "I like tea."})
    assert (texts("rejected"), texts("pending"), texts()) == ([KYOTO], [OSAKA], ["I like tea."])


def test_a_reader_has_nothing_to_review(owner, teammate, team):
    reader = person("reader")
    add_member(owner, space="team", username="reader", role="reader")
    update_space(owner, space="team", hold_for_review=True)
    remember(owner, TEA, space="team")
    assert (list_inbox(teammate).count(), list_inbox(reader).count()) == (1, 0)


def test_the_home_page_shows_what_waits_and_what_was_learned(owner, waiting):
    assert list(count_new_by_day(owner, days=3).values()) == [0, 0, 3]
    home = pages(owner).get("/admin/").text
    assert "Review 3 memories" in home
    assert "3 new memories" in home


def test_a_memory_is_added_edited_shared_and_trashed_on_its_pages(owner, team):
    client = pages(owner)
    new = {"text": "Test restores.", "kind": "lesson", "space": owner.user.personal_space_id}
    address = client.post("/admin/memory/memory/add/", new).url
    edit = {"text": "Test restores monthly.", "kind": "lesson", "category": "Ops", "severity": "high"}
    old_tab = open_form(client, f"{address}edit/")
    client.post(f"{address}edit/", edit)
    assert old_tab.send(client, text="Test restores daily.").status_code == 409
    client.post(f"{address}share/", {"place": f"space:{team.id}"})
    assert texts(space=team, severity="high", category__name="Ops") == ["Test restores monthly."]
    client.post(address, {"version": 1})
    assert "Test restores monthly." in client.post(address, {"act": "trash"}, follow=True).text
    listed = [client.get(f"/admin/memory/memory/{query}").text for query in ("?o=5", "?o=-5", "?status=trashed")]
    assert ["Test restores.<" in page for page in listed] == [False, False, True]


def test_rules_are_set_on_the_learning_page(owner, team):
    client, project = pages(owner), create_project(owner, space="team", path="site")
    client.post("/admin/learning/rules/add/", {"data_source": "bot", "space": team.id, "learn_kinds": ["fact"]})
    rule = LearningRule.objects.get(learn_kinds=["fact"])
    assert "Nothing" in client.post(f"/admin/learning/rules/{rule.id}/", {}, follow=True).text
    assert "Stop sharing" in client.post(f"/admin/learning/sharing/{project.id}/", follow=True).text
    assert "Start sharing" in client.post(f"/admin/learning/sharing/{project.id}/", {"stop": ""}, follow=True).text


def test_a_memory_shows_beside_its_quote_and_stays_out_once_rejected(browser_page, owner):
    update_space(owner, space="personal", hold_for_review=True)
    learn(owner, "By the way, I prefer short reports.", KYOTO)
    page = browser_page
    page.goto("/admin/review/")
    page.fill("[name=username]", "owner")
    page.fill("[name=password]", PASSWORD)
    page.keyboard.press("Enter")
    row = page.locator(".review-row", has_text="short reports")
    expect(row.locator("blockquote")).to_contain_text("I prefer short reports.")
    row.get_by_role("button", name="Reject").click()
    page.wait_for_selector("text=Rejected: 1")
    learn(owner, "I really prefer short reports!")
    page.reload()
    expect(page.locator(".review-row")).to_have_count(1)
    page.check("#choose-all")
    page.get_by_role("button", name="Accept chosen").click()
    page.wait_for_selector("text=Nothing waits for you")
    assert (texts(), Memory.objects.count()) == ([KYOTO], 2)
