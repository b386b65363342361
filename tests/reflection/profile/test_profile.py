from memory.memories.categories.services import mute_category
from memory.memories.models import Memory
from memory.memories.services import update_memory
from reflection.profile import merging, services, traits
from reflection.rules.services import set_learning_rule
from tests.fixtures.memories import learn, remember
from tests.fixtures.people import agent, api, pages

NURSE = "I work as a nurse at the county hospital."
SHORT = "I prefer short answers with bullet points."


def profile(actor):
    sections = api(actor).get("/profile").json()
    return {name: [line["text"] for line in sections[name]] for name in ("explicit", "implicit", "preferences")}


def test_role_and_preferences_are_learned_and_link_to_their_memories(owner):
    learn(owner, NURSE, SHORT, "We decided to use PostgreSQL for the billing service.")
    assert profile(owner) == {"explicit": [NURSE], "implicit": [], "preferences": [SHORT]}
    assert api(owner).get("/profile").json()["explicit"][0]["memories"] == [str(Memory.objects.get(text=NURSE).id)]
    assert api(owner).post("/sessions/start").json()["text"].count(SHORT) == 1


def test_a_line_follows_a_correction_and_goes_with_its_memory(owner):
    remember(owner, "I live in Kyoto.", on=1, kind="fact")
    moved = remember(owner, "I live in Osaka now.", on=2, kind="fact")
    assert profile(owner)["explicit"] == ["I live in Osaka now."]
    mute_category(owner, category_id=moved.category_id)
    assert profile(owner)["explicit"] == []


def test_an_edited_line_stays_and_a_removed_one_stays_away(owner):
    nurse, short = remember(owner, NURSE, kind="fact"), remember(owner, SHORT, kind="preference")
    pages(owner).post(f"/admin/profile/{nurse.profile_line.id}/", {"text": "Senior nurse."})
    assert agent(owner).delete(f"/profile/lines/{short.profile_line.id}").status_code == 403
    api(owner).delete(f"/profile/lines/{short.profile_line.id}")
    api(owner).delete(f"/memories/{nurse.id}")
    remember(owner, SHORT, kind="preference")
    assert profile(owner) == {"explicit": ["Senior nurse."], "implicit": [], "preferences": []}


def test_other_peoples_words_and_shared_memories_stay_out(owner, team):
    remember(owner, NURSE, kind="fact", speaker="Mei", own=False)
    remember(owner, SHORT, kind="preference", space="team")
    assert profile(owner) == {"explicit": [], "implicit": [], "preferences": []}
    assert agent(owner, spaces=["team"]).get("/profile").status_code == 403


def test_manner_is_inferred_after_a_few_conversations_and_marked(owner):
    for number in range(3):
        learn(owner, *["为什么？"] * 3, conversation=str(number))
    lines = api(owner).get("/profile").json()["implicit"]
    assert {line["text"] for line in lines} == {"通常用中文书写。", "消息简短直接。", "经常追问答案背后的原因。"}
    assert all(line["inferred"] for line in lines)
    assert "Inferred" in pages(owner).get("/admin/profile/").text


def test_no_manner_is_inferred_from_a_source_whose_learning_is_off(owner):
    set_learning_rule(owner, data_source="diary", learn_kinds=[])
    for number in range(3):
        learn(owner, *["为什么？"] * 3, conversation=str(number), data_source="diary")
    assert profile(owner)["implicit"] == []


def test_a_line_that_is_edited_while_its_memory_changes_stays_as_edited(owner, monkeypatch):
    memory = remember(owner, SHORT, kind="preference")
    line_id = memory.profile_line.id

    def overtaken(_memory):
        services.edit_line(owner, line_id=line_id, text="Be brief.")
        return "preferences"

    monkeypatch.setattr(merging, "_section_of", overtaken)
    update_memory(owner, memory_id=memory.id, text="I prefer short answers.")
    assert profile(owner)["preferences"] == ["Be brief."]


def test_a_session_gets_the_first_lines_of_each_section(owner, monkeypatch):
    monkeypatch.setattr(services, "MOST_OF_A_SECTION_IN_A_SESSION", 2)
    for text in (SHORT, SHORT, "I like tea.", "I like trains."):
        remember(owner, text, kind="preference")
    remember(owner, NURSE, kind="fact")
    assert [line.text for line in services.preloaded_lines(owner)] == [NURSE, SHORT, "I like trains."]


def test_little_evidence_infers_nothing():
    assert traits.infer(["Why?"] * 7, ["We chose it because it is cheap."] * 2) == set()
    assert traits.infer([], ["We chose it because it is cheap."] * 3) == {"reasoned"}


def test_a_receipt_links_a_line_to_the_profile_page(owner):
    remember(owner, NURSE, kind="fact")
    receipt = api(owner).post("/context", {"query": "Any plans?"}).json()["receipt"]
    assert f'<a href="/admin/profile/">{NURSE}</a>' in pages(owner).get(f"/admin/activity/calls/{receipt}/").text
