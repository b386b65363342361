from datetime import timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from memory.conversations.models import Round, Stream
from memory.conversations.services import set_outcome
from memory.episodes.models import Episode
from memory.erasure.services import erase_message
from memory.jobs import runner
from memory.language.tokens import count_tokens
from reflection.episodes import drafting, sittings
from reflection.rules.services import set_learning_rule
from tests.fixtures.conversations import say
from tests.fixtures.episodes import FAULT, NOVEL, SMALL_TALK, expire, talk, told
from tests.fixtures.people import api

LIST = """Here are a few you might like:

1. **Stoner** by John Williams – a quiet life of a professor, told with great tenderness.
2. **The Left Hand of Darkness** by Ursula K. Le Guin: an envoy alone on a world of winter.
3. **Small Things Like These** by Claire Keegan - short, and hard to forget once it is over.

Would you like more?"""


@pytest.mark.parametrize(
    ("exchanges", "wanted", "is_open"),
    [
        ([SMALL_TALK, NOVEL], ["User: Can you recommend a novel", "\nAssistant: I'd suggest The Overstory"], False),
        ([FAULT, ("Great, thank you!", "Any time.")], ["BK-7731", "TCK-48213"], True),
        ([FAULT, ("It works now, thanks!", "Glad to hear it.")], ["BK-7731", "TCK-48213", "works now"], False),
        ([("Which book should I take on holiday?", LIST)], ["Stoner by John Williams;", "Le Guin", "Keegan"], False),
        (
            [
                ("Suggest a film for tonight.", "What are you in the mood for?"),
                ("Hmm, not sure.", "Then I'd recommend Paterson by Jim Jarmusch."),
            ],
            ["Paterson"],
            False,
        ),
        (
            [("My deploy keeps failing.\n```\nERROR ORA-00942 at line 3\n```", "Run this:\n```sh\nmake migrate\n```")],
            ["ORA-00942", "make migrate"],
            False,
        ),
        ([("给我推荐一本散文集吧。", "好的！我推荐汪曾祺的《人间草木》。祝你愉快！")], ["《人间草木》"], False),
        (
            [("付款一直失败，错误码是5003。", "抱歉。已为您创建工单88213，工程师会尽快联系您。")],
            ["5003", "88213"],
            True,
        ),
        (
            [("旅行に持っていく本のおすすめは？", "恩田陸の『夜のピクニック』がおすすめです。")],
            ["夜のピクニック"],
            False,
        ),
        (
            [("印刷するとエラーE-2041が出ます。", "受付番号は77120です。担当者からご連絡します。")],
            ["E-2041", "77120"],
            True,
        ),
    ],
)
def test_a_sitting_is_told_in_its_own_words(owner, exchanges, wanted, is_open):
    talk(owner, *exchanges)
    episode = Episode.objects.get()
    assert [words for words in wanted if words not in episode.text] == [], episode.text
    assert episode.open == is_open
    assert all(source.quote in source.message.content for source in episode.sources.all())


@pytest.mark.parametrize(
    "exchanges",
    [
        [SMALL_TALK, ("Why do leaves change colour in autumn?", "Trees stop making chlorophyll as days shorten.")],
        [("你好呀，今天天气不错。", "是啊，很适合出门！")],
        [("こんばんは、元気ですか？", "元気です、ありがとうございます！")],
        [(f"Off the record: {FAULT[0]}", FAULT[1])],
        [FAULT, ("Just kidding.", "Ha!")],
        [FAULT, ("Please forget that.", "Done.")],
        [("Let's role-play. You are a clerk.", "Welcome!"), FAULT],
        [("I can't log in and my password is Tr0ub4dor&3x.", "Try Tr0ub4dor&3x without the last letter.")],
    ],
)
def test_small_talk_play_and_secrets_have_none(owner, exchanges):
    for exchange in exchanges:
        talk(owner, exchange)
    assert told() == []


def test_a_long_sitting_fits_and_keeps_its_identifiers(owner):
    others = [(f"Which {thing} should I buy?", LIST) for thing in ("lamp", "tent", "kettle", "bicycle")]
    talk(owner, *others, FAULT)
    [text] = told()
    assert count_tokens(text) <= 100
    assert "BK-7731" in text and "TCK-48213" in text


def test_more_rounds_update_it_and_a_gap_or_many_rounds_start_another(owner, monkeypatch):
    start = timezone.now() - timedelta(days=1)
    talk(owner, NOVEL, at=start)
    talk(owner, FAULT, at=start + timedelta(hours=1))
    episode = Episode.objects.get()
    assert (episode.version, "Overstory" in episode.text, "TCK-48213" in episode.text) == (2, True, True)

    monkeypatch.setattr(sittings, "MOST_ROUNDS", 2)
    talk(owner, *[(f"Where is my order {number}?", "It ships today.") for number in (5001, 5002, 5003)])
    assert Episode.objects.count() == 3


def test_stored_rounds_are_caught_up_on_and_counted_until_then(owner):
    say(owner, *NOVEL)
    runner.run_to_end("reflect")
    pending = api(owner).get("/status").json()["pending"]
    assert runner.jobs["episodes"].pending(owner) == 1 <= pending
    call_command("run", "reflect")
    assert (len(told()), runner.jobs["episodes"].pending(owner)) == (1, 0)


def test_the_cleanup_makes_it_first_and_it_outlives_its_stream(owner, llm):
    say(owner, *FAULT)
    expire()
    assert "TCK-48213" in told()[0]
    assert (Stream.objects.count(), llm.requests) == (0, [])


def test_it_follows_the_learning_rules(owner, monkeypatch):
    set_learning_rule(owner, data_source="mute", learn_kinds=[])
    talk(owner, NOVEL, data_source="mute")
    assert told() == []

    set_learning_rule(owner, data_source="desk", purpose="Support for a backup product")
    say(owner, *NOVEL, data_source="desk")
    say(owner, *FAULT, data_source="desk")
    runner.run_to_end("reflect")
    reader = type("Reader", (), {"serves": lambda self, purpose, asked: float("backup" in asked)})
    monkeypatch.setattr(drafting.loading, "get", reader)
    runner.run_to_end("episodes")
    assert "Overstory" not in told()[0] and "BK-7731" in told()[0]


def test_an_error_is_taken_back_and_returns_with_its_round(owner):
    _novel, fault = talk(owner, NOVEL, FAULT)
    set_outcome(owner, round_id=fault.id, outcome="error")
    talk(owner)
    assert "7731" not in told()[0] and not Episode.objects.get().open
    set_outcome(owner, round_id=fault.id, outcome="success")
    talk(owner)
    assert "7731" in Episode.objects.get().text


def test_words_that_are_erased_while_it_is_drafted_stay_out(owner, monkeypatch):
    say(owner, *NOVEL)
    fault, draft = say(owner, *FAULT), drafting.draft

    def draft_and_erase(*arguments, **options):
        drafted = draft(*arguments, **options)
        for message in Round.objects.get(id=fault.id).messages.filter(role="user"):
            erase_message(owner, message_id=message.id)
        return drafted

    monkeypatch.setattr(drafting, "draft", draft_and_erase)
    talk(owner)
    assert "7731" not in Episode.objects.get().text


def reflected(actor, *exchanges):
    recorded = [say(actor, *exchange) for exchange in exchanges]
    Round.objects.update(reflected_at=timezone.now())
    runner.run_to_end("episodes")
    return recorded


TELLING = {"user": "Wanted a novel. Backup fails: BK-7731.", "assistant": "Opened TCK-48213.", "open": True}


def test_a_language_model_writes_it_and_erasure_falls_back_on_the_quotes(owner, llm):
    llm.default = TELLING
    reflected(owner, SMALL_TALK)
    assert llm.requests == []
    novel, _fault = reflected(owner, NOVEL, FAULT)
    reflected(owner, ("Thanks, bye!", "Take care!"))
    assert told() == ["User: Wanted a novel. Backup fails: BK-7731.\nAssistant: Opened TCK-48213."]
    assert len(llm.requests) == 1

    api(owner).delete(f"/rounds/{novel.id}")
    episode = Episode.objects.get()
    assert (episode.method, "novel" in episode.text, "TCK-48213" in episode.text) == ("builtin", False, True)


@pytest.mark.parametrize(
    "reply",
    [
        TELLING | {"assistant": "Opened TCK-48213 and TCK-99999."},
        TELLING | {"assistant": "Opened TCK-48213, with a reply in 48 hours."},
        TELLING | {"assistant": "Opened a ticket."},
        TELLING | {"user": "每晚的备份都失败了，错误是BK-7731。", "assistant": "已经创建了工单TCK-48213。"},
        TELLING | {"user": "BK-7731. The password is Hunter-two!x"},
        "Fine.",
        500,
    ],
)
def test_a_bad_reply_falls_back_on_the_extract(owner, llm, reply):
    llm.default = reply
    reflected(owner, FAULT)
    assert Episode.objects.get().method == "builtin"
