"""Built-in category names and inferred lines appear in the reader's language."""

import pytest
from django.urls import reverse

from contexts.receipts.models import Receipt
from memory.memories.category_labels import BUILT_IN
from memory.memories.models import Category, Memory
from memory.memories.services import create_memory
from reflection.profile.models import ProfileLine
from tests.fixtures.people import agent, api, pages

BRIEF = "Writes short, direct messages."
JAPANESE, CHINESE = {"Accept-Language": "ja"}, {"Accept-Language": "zh-CN,zh;q=0.9"}
WORDS = [
    ({}, "decisions", BRIEF),
    (JAPANESE, "決定", "短く率直なメッセージを書く。"),
    (CHINESE, "决定", "消息简短直接。"),
]


def infer(owner, trait, text):
    """The row is as the release stored it."""
    return ProfileLine.objects.create(space=owner.user.personal_space, section="implicit", trait=trait, text=text)


@pytest.fixture
def brief(owner):
    return infer(owner, "brief", BRIEF)


@pytest.fixture
def decision(owner):
    return create_memory(owner, text="We ship weekly.", kind="decision")


def test_each_kind_has_a_built_in_category():
    assert set(BUILT_IN) == {f"{kind}s" for kind in Memory.Kind.values}


@pytest.mark.parametrize(("headers", "label", "line"), WORDS)
def test_replies_follow_the_header_and_keep_their_identifiers(owner, brief, decision, headers, label, line):
    create_memory(owner, text="Tea is stocked.", category="Lessons")
    client = agent(owner)
    listed = client.get("/categories", headers=headers).json()["results"]
    assert {row["name"]: row["label"] for row in listed} == {"decisions": label, "Lessons": "Lessons"}
    assert client.get(f"/memories/{decision.id}", headers=headers).json()["category"] == "decisions"
    assert [row["text"] for row in client.get("/profile", headers=headers).json()["implicit"]] == [line]

    session = client.post("/sessions/start", {}, headers=headers).json()
    assert line in session["text"]
    assert (f'<category name="decisions" label="{label}">' if headers else '<category name="decisions">') in session[
        "text"
    ]
    assert ("decisions", label) in [(item["title"], item["label"]) for item in session["items"]]
    assert ("decisions", label) in [(item["name"], item["label"]) for item in session["profile"]["memory"]]
    assert line in client.post("/context", {"query": "tea"}, headers=headers).json()["text"]
    brief.refresh_from_db()
    assert brief.text == BRIEF


@pytest.mark.parametrize(
    ("headers", "label", "line"),
    [
        ({}, "決定", "短く率直なメッセージを書く。"),
        ({"Accept-Language": "*"}, "決定", "短く率直なメッセージを書く。"),
        ({"Accept-Language": "en"}, "decisions", BRIEF),
    ],
)
def test_with_no_wish_an_agent_gets_the_language_that_the_user_writes(owner, brief, decision, headers, label, line):
    infer(owner, "japanese", "Usually writes in Japanese.")
    assert line in agent(owner).post("/sessions/start", {}, headers=headers).json()["text"]
    assert agent(owner).get("/categories", headers=headers).json()["results"][0]["label"] == label


def test_a_removed_line_sets_no_language(owner, brief, decision):
    api(owner).delete(f"/profile/lines/{infer(owner, 'chinese', 'Usually writes in Chinese.').id}")
    assert BRIEF in agent(owner).post("/sessions/start", {}).json()["text"]
    assert agent(owner).get("/categories").json()["results"][0]["label"] == "decisions"


def test_a_users_own_words_are_left_alone(owner, brief):
    api(owner).patch(f"/profile/lines/{brief.id}", {"text": "Is courteous in tone."})
    assert api(owner).get("/profile", headers=JAPANESE).json()["implicit"][0]["text"] == "Is courteous in tone."


def test_saving_a_line_as_it_was_shown_is_no_edit(owner, brief):
    pages(owner).post(
        reverse("admin:profile_line", args=[brief.id]), {"text": "短く率直なメッセージを書く。"}, headers=JAPANESE
    )
    brief.refresh_from_db()
    assert (brief.text, brief.inferred) == (BRIEF, True)


@pytest.mark.parametrize(("headers", "label", "line"), WORDS[1:])
def test_pages_follow_the_browser(owner, brief, decision, headers, label, line):
    Memory.objects.update(kind="fact")  # Or the kind's own label would pass for the category's.
    agent(owner).post("/sessions/start", {})

    def shown(name, *args):
        return pages(owner).get(reverse(f"admin:{name}", args=args), headers=headers).text

    for page in (shown("categories"), shown("memory", decision.id), shown("receipt", Receipt.objects.get().id)):
        assert label in page
        assert "decisions" not in page
    assert ">decisions<" not in shown("memory_memory_changelist") + shown("context")
    assert f'value="{label}"' in shown("memory_edit", decision.id)
    assert line in shown("profile")
    assert line in shown("receipt", Receipt.objects.get().id)


def test_a_label_in_a_form_means_its_category(owner, decision):
    def save(category):
        fields = {"text": decision.text, "kind": "decision", "category": category}
        pages(owner).post(reverse("admin:memory_edit", args=[decision.id]), fields, headers=JAPANESE)
        return Memory.objects.get(id=decision.id).category.name

    assert (save("決定"), save("教訓"), save("営業")) == ("decisions", "lessons", "営業")
    Category.objects.create(space=decision.space, name="事実")
    assert save("事実") == "事実"

    fields = {"text": "Tea is stocked.", "category": "決定", "space": decision.space_id}
    pages(owner).post(reverse("admin:memory_add"), fields, headers=JAPANESE)
    assert Memory.objects.get(text="Tea is stocked.").category.name == "decisions"
