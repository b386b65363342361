"""Erasing a memory takes along what says the same in other letters or other words."""

import json

import pytest
from django.db import transaction
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from memory.conversations.models import Message, Round
from memory.conversations.recording import record_round
from memory.erasure import replay, services
from memory.language.restatements import verbatim
from memory.language.restatements.restating import Statement
from memory.memories.models import Memory, MemorySource
from memory.notes.models import Note
from memory.notes.services import create_note, update_note
from reflection.signals.models import Signal
from tests.fixtures.conversations import say
from tests.fixtures.memories import remember, texts
from tests.fixtures.people import api, pages, person
from tests.memory.erasure.helpers import tables_holding
from tests.memory.transfer.exports.helpers import export
from tests.memory.transfer.imports.helpers import imported

HOME = "I live at 12 Elm Street."


@pytest.fixture(autouse=True)
def _keywords_only(settings):
    settings.DAYBOOK_EMBEDDER = settings.DAYBOOK_RERANKER = ""


def learned(actor, statement, reply="Noted.", *, said=None):
    """A memory with its round, whatever the extractor would make of the words."""
    recorded, memory = say(actor, said or statement, reply), remember(actor, statement)
    memory.sources.update(message=Message.objects.get(round=recorded.id, role="user"))
    return memory


def contents(role):
    return list(Message.objects.filter(role=role).order_by("at", "sequence").values_list("content", flat=True))


def erase(actor, kind, row_id):
    """The count, which the act must match."""
    counts = api(actor).get(f"/{kind}/{row_id}/erasure").json()
    assert api(actor).post(f"/{kind}/{row_id}/erase").json() == counts
    return counts


@pytest.mark.parametrize(
    ("statement", "repeat", "left"),
    [
        (HOME, "btw i live at 12 elm street", "btw [erased]"),
        (HOME, "Ｉ ＬＩＶＥ at １２ Elm-Street!  Bye.", "[erased]  Bye."),
        (HOME, "I  live at\n12, Elm Street", "[erased]"),
        ("我住在榆树街12号。", "对了，我住在 榆树街 １２ 号！谢谢", "对了，[erased]谢谢"),
        ("私はガーデン通り3番地に住んでいます。", "私は、ｶﾞｰﾃﾞﾝ通り３番地に住んでいます", "[erased]"),
        (HOME, "I live at 12 Elm Streetcar Lane.", None),
        (HOME, "Elm Street is closed today.", None),
        ("The fee is 1.5 percent.", "The fee is 15 percent.", None),
        ("Our servers run Python 3", "Our servers run Python 3.12.", None),
        ("I prefer to write C++.", "I prefer to write C#.", None),
    ],
)
def test_a_repeat_goes_whatever_its_case_width_punctuation_and_spacing(owner, statement, repeat, left):
    memory = learned(owner, statement)
    say(owner, repeat, data_source="other")
    assert erase(owner, "memories", memory.id)["quotes"] == (2 if left else 1)
    assert contents("user") == ["[erased]", left or repeat]


@pytest.mark.parametrize(
    ("statement", "reply", "left"),
    [
        (HOME, "You live at 12 Elm Street. The train is at 12.", "[erased]. The train is at 12."),
        (HOME, "Got it, 12 Elm St! Want live chat?", "Got it, [erased]! Want live chat?"),
        (HOME, "Elm is a quiet road. Street food is cheap.", "[erased]. Street food is cheap."),
        ("I'm allergic to peanuts.", "I'll avoid peanuts. Dinner is at 7.", "[erased]. Dinner is at 7."),
        ("My name is Priya.", "Hi Priya! Name a day.", "[erased]! Name a day."),
        ("I prefer green tea in the morning.", "Good morning! Green tea it is.", "Good morning! [erased]."),
        ("My phone number is 555-0142.", "Saved 5550142. Any number works.", "[erased]. Any number works."),
        ("I earn $85,000 a year.", "With 85000 you qualify. Happy new year!", "[erased]. Happy new year!"),
        ("我住在榆树街12号。", "好的，你住在榆树街十二号，明天会下雨。", "好的，[erased]，明天会下雨。"),
        ("我对花生过敏。", "我会避开花生。会议在三点。", "[erased]。会议在三点。"),
        ("我早上喜欢喝绿茶。", "早上好！给你推荐绿茶。", "早上好！[erased]。"),
        ("私は桜町3丁目に住んでいます。", "桜町にお住まいですね。会議は3時です。", "[erased]。会議は3時です。"),
        ("私はそばアレルギーです。", "そばは避けますね。明日は晴れです。", "[erased]。明日は晴れです。"),
        ("うつ病で薬を飲んでいます。", "うつ病は治療できます。明日は晴れです。", "[erased]。明日は晴れです。"),
        ("我的生日是1991年7月9日。", "记住啦，你是1991年7月9号出生的。", "记住啦，[erased]。"),
        ("我的月薪是36000元。", "按每月3.6万的收入，可以开始存钱。", "[erased]，可以开始存钱。"),
        ("私の名前は田中です。", "田中さん、こんにちは。", "[erased]、こんにちは。"),
    ],
)
def test_a_restatement_in_its_own_round_goes_and_the_rest_of_the_reply_stays(owner, statement, reply, left):
    assert erase(owner, "memories", learned(owner, statement, reply).id)["quotes"] == 2
    assert contents("assistant") == [left]


def test_what_else_the_user_said_stays_with_its_answer(owner):
    bands, posters = (f"For the Falcon launch we decided to {what}." for what in ("hire bands", "print posters"))
    memory = learned(owner, posters, "Posters, noted. Bands suit the Falcon launch.", said=f"{posters} {bands}")
    erase(owner, "memories", memory.id)
    assert contents("user") == [f"[erased] {bands}"]
    assert contents("assistant") == ["[erased], noted. Bands suit the Falcon launch."]


def test_tool_calls_results_and_labels_lose_it_and_stay_json(owner):
    def call(**arguments):
        return {"id": "c", "type": "function", "function": {"name": "save", "arguments": json.dumps(arguments)}}

    sent = [
        {"role": "user", "content": "我住在榆树街12号。"},
        {"role": "assistant", "content": None, "tool_calls": [call(street="榆树街", number=12, notify="daily")]},
        {"role": "tool", "tool_call_id": "c", "content": json.dumps({"saved": '"榆树街12号"', "ok": True})},
    ]
    record_round(owner, messages=sent, metadata={"address": "榆树街12号", "channel": "web"})
    erase(owner, "memories", remember(owner, "我住在榆树街12号。").id)

    [saved] = Message.objects.get(role="assistant").tool_calls
    assert json.loads(saved["arguments"]) == {"street": "[erased]", "number": "[erased]", "notify": "daily"}
    assert json.loads(contents("tool")[0]) == {"saved": "[erased]", "ok": True}
    assert Round.objects.get().metadata == {"address": "[erased]", "channel": "web"}
    assert tables_holding("榆树") == tables_holding("u6986") == []


def test_an_answer_that_only_tells_it_back_goes_from_any_round(owner):
    memory = learned(owner, HOME)
    say(owner, "Where do I live?", "You live at 12 Elm Street. Your sister lives at 12 Elm Street too.")
    erase(owner, "memories", memory.id)
    assert contents("assistant")[1] == "[erased]. Your sister lives at 12 Elm Street too."


def test_memories_and_signals_in_the_same_words_go_however_they_are_written(owner):
    memory = remember(owner, HOME, category="12 Elm")
    api(owner).post("/profile/lines", {"section": "explicit", "text": HOME.upper()})
    remember(owner, "i live at 12 elm street", data_source="other")
    remember(owner, "I live at 12 Elm Street with my cat.", data_source="third")
    remember(owner, "My sister lives at 14 Elm Street.")
    api(owner).post("/signals", {"text": "Tell the bank: I LIVE AT 12 ELM STREET"})
    erase(owner, "memories", memory.id)
    assert (texts(), Signal.objects.count()) == (["My sister lives at 14 Elm Street."], 0)
    assert tables_holding("12 elm") == []


def test_notes_made_from_a_memory_or_its_round_go_and_are_counted_first(owner, team, site_project):
    memory = learned(owner, HOME, "You live at 12 Elm Street.")
    client = api(owner)
    edited = client.post(f"/memories/{memory.id}/pin").json()["note"]
    update_note(owner, note_id=edited, body="Home: Elm Street.", metadata={})
    client.post(f"/memories/{memory.id}/pin", {"scope": site_project.id})
    client.post(f"/rounds/{Round.objects.get().id}/note")
    Round.objects.all().delete()  # It has expired.
    create_note(owner, body="Buy milk.")

    asked = pages(owner).get(reverse("admin:memory_erase", args=[memory.id])).text
    assert "<dt>Notes</dt><dd>3</dd>" in asked
    assert erase(owner, "memories", memory.id)["notes"] == 3
    assert (Note.objects.get().body, tables_holding("Elm Street")) == ("Buy milk.", [])


def test_a_teammates_note_of_a_shared_memory_goes_unless_they_made_it_their_own(owner, teammate, team):
    third = person("third")
    team.memberships.create(user=third.user, role="reader")
    memory = remember(owner, "The alarm code is 4471.", space=team.id)
    api(teammate).post(f"/memories/{memory.id}/pin")
    update_note(third, note_id=api(third).post(f"/memories/{memory.id}/pin").json()["note"], body="My own list.")
    erase(owner, "memories", memory.id)
    assert Note.objects.get().body == "My own list."


@pytest.mark.parametrize("kind", ["message", "stream", "trash"])
@pytest.mark.parametrize("moved", [False, True])
def test_a_note_saved_from_a_round_goes_with_any_erasure_of_its_words(owner, teammate, kind, moved):
    learned(owner, HOME, "You live at 12 Elm Street.")
    other = say(owner, data_source="other")
    for round_ in Round.objects.all():
        api(owner).post(f"/rounds/{round_.id}/note")
    if moved:
        imported(teammate, export(owner))
        services.erase_user(owner, user_id=owner.user.id)
    actor = teammate if moved else owner
    message = Message.objects.get(content=HOME)

    if kind == "trash":
        api(actor).delete(f"/memories/{Memory.objects.get().id}")
        assert api(actor).post("/trash/erase").json()["notes"] == 1
    else:
        row_id = message.id if kind == "message" else message.thread.stream_id
        assert erase(actor, f"{kind}s", row_id)["notes"] == 1
    assert Note.objects.get().metadata == {"round": str(other.id)}
    assert not Message.objects.filter(content__contains="Elm").exists()


def test_a_clear_leaves_the_notes_that_were_saved(owner):
    api(owner).post(f"/rounds/{say(owner).id}/note")
    api(owner).delete("/conversations/items?learned=true")
    api(owner).post(f"/rounds/{say(owner).id}/note")
    api(owner).delete("/chat/sessions?learned=true")
    assert Note.objects.count() == 2


def test_a_deleted_round_leaves_its_note_also_to_an_export(owner, teammate):
    api(owner).post(f"/rounds/{say(owner).id}/note")
    data = export(owner)
    imported(teammate, data)
    for actor in (owner, teammate):
        api(actor).delete(f"/rounds/{Round.objects.get(space=actor.user.personal_space).id}")
    Note.objects.get(space=teammate.user.personal_space).delete()
    imported(teammate, data)
    assert Note.objects.count() == 2


def test_a_clear_takes_a_pinned_copy_of_what_it_erases_but_not_a_rewritten_one(owner):
    notes = [api(owner).post(f"/memories/{learned(owner, text).id}/pin").json() for text in (HOME, "I prefer tea.")]
    update_note(owner, note_id=notes[1]["note"], body="My drinks.")
    api(owner).delete("/chat/sessions?learned=true")
    assert Note.objects.get().body == "My drinks."


def test_emptying_the_trash_blanks_repeats_unless_a_memory_in_force_says_them(owner):
    for text in (HOME, "I prefer green tea", "I prefer green tea in the morning."):
        say(owner, text.lower())
        memory = remember(owner, text)
        if "morning" not in text:
            api(owner).delete(f"/memories/{memory.id}")
    api(owner).post("/trash/erase")
    assert contents("user") == ["[erased]", "i prefer green tea", "i prefer green tea in the morning."]


def test_a_restore_repeats_it_also_in_rounds_that_only_the_backup_has(owner, tmp_path):
    memory = learned(owner, HOME, "Got it, 12 Elm Street. Anything else?")
    expired = say(owner, "i live at 12 elm street", "Elm Street, noted.", data_source="old")
    api(owner).post(f"/memories/{memory.id}/pin")
    with transaction.atomic():
        Round.objects.filter(id=expired.id).delete()
        services.erase_memory(owner, memory_id=memory.id)
        replay.save_log(tmp_path / "log.jsonl")
        transaction.set_rollback(True)
    replay.replay_log(tmp_path / "log.jsonl")
    assert contents("assistant") == ["Got it, [erased]. Anything else?", "[erased], noted."]
    assert (tables_holding("elm street"), MemorySource.objects.count()) == ([], 0)


@given(st.text(alphabet='ab1 .,"\\nuｶﾞ住é[]{}:\n', max_size=30))
def test_json_stays_json_whatever_surrounds_the_words(noise):
    statement, text = Statement([HOME]), json.dumps({"said": [f"{noise} {HOME} {noise}", "Elm", 12]})
    left = json.loads(verbatim.without(text, statement.repeats(text) + statement.restatements(text)))
    assert (len(left["said"]), "Elm" in str(left)) == (3, False)
