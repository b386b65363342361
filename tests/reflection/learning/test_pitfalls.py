"""Faults that users of other memory products have reported, through the built-in extractor."""

from datetime import date

import pytest

from memory.conversations.models import Round
from memory.jobs import runner
from memory.memories.models import Memory
from memory.memories.verdicts import reject_memory
from reflection.signals.models import Signal
from tests.fixtures.conversations import say
from tests.fixtures.memories import learn, texts
from tests.fixtures.people import agent
from tests.reflection.learning.helpers import import_lines

MOVES = [
    ("I live in Kyoto.", "I moved to Osaka.", "Where do I live? Kyoto?"),
    ("我住在北京。", "我上个月搬到上海了。", "我住在哪里？北京？"),
    ("京都に住んでいます。", "先月大阪に引っ越しました。", "どこに住んでいますか？京都？"),
]


def test_the_same_fact_in_ten_conversations_is_one_memory(owner):
    for number in range(10):
        say(owner, "I'm allergic to peanuts.", conversation=str(number), data_source=f"agent {number % 3}")
    runner.run_to_end("reflect")
    assert Memory.objects.get().times_said == 10


@pytest.mark.parametrize(("route", "body"), [("/recall", {"query": "short reports"}), ("/sessions/start", {})])
def test_context_that_is_echoed_back_teaches_nothing(owner, route, body):
    learn(owner, "I prefer short reports.")
    context = agent(owner).post(route, body).json()["text"]
    assert "I prefer short reports." in context
    learn(owner, f"{context}\n\nWhat should I do today?")
    assert Memory.objects.get().times_said == 1


def test_an_old_message_is_read_as_of_its_own_day(owner):
    lines = [{"content": "The report is due tomorrow."}, {"content": "The mobile app went live yesterday."}]
    import_lines(owner, [line | {"at": "2024-05-10T09:00:00Z"} for line in lines])
    assert Memory.objects.get(kind="milestone").at.date() == date(2024, 5, 10)
    assert Signal.objects.get().due == date(2024, 5, 11)


def test_a_plan_with_no_date_gets_none(owner):
    learn(owner, "I need to follow up with legal about the contract at some point.")
    assert Signal.objects.get().due is None


def test_the_assistants_words_and_a_pasted_email_are_not_the_users(owner):
    say(owner, "Any ideas for the weekend?", "You love hiking, and you live in Denver. I prefer mountains too.")
    email = "From: Dana <dana@example.com>\nSubject: Hello\n\nI live in Oslo and I love skiing.\n\nBest,\nDana"
    learn(owner, f"Can you draft a reply to this?\n\n{email}")
    assert not Memory.objects.exists()


@pytest.mark.parametrize(("old", "new", "question"), MOVES)
def test_a_correction_comes_first(owner, old, new, question):
    learn(owner, old, data_source="one")
    learn(owner, new, data_source="another")
    assert (texts(), texts("superseded")) == ([new], [old])
    assert agent(owner).post("/search", {"query": question}).json()["results"][0]["text"] == new


@pytest.mark.parametrize(
    "said",
    [
        ("I like coffee.", "I like tea."),
        ("我喜欢喝咖啡。", "我喜欢喝茶。"),
        ("コーヒーが好きです。", "紅茶が好きです。"),
        ("I live in Kyoto.", "My sister lives in Osaka."),
    ],
)
def test_a_related_fact_leaves_the_old_one_in_force(owner, said):
    learn(owner, *said)
    assert texts() == sorted(said)


def test_what_was_rejected_is_not_learned_again(owner):
    learn(owner, "I prefer short weekly reports.")
    reject_memory(owner, memory_id=Memory.objects.get().id)
    learn(owner, "I prefer short weekly reports.", "I really prefer very short weekly reports!", data_source="other")
    assert Memory.objects.get().status == "rejected"


def test_secrets_never_become_memories_even_with_masking_off(owner, settings):
    settings.DAYBOOK_MASK_SECRETS = False
    learn(owner, "My card number is 4111 1111 1111 1111.", "My password is hunter2-Xy9.")
    assert not Memory.objects.exists()


def test_odd_text_leaves_no_job_stuck(owner):
    learn(owner, "I like <|endoftext|> a lot.", "I live in " + "Very " * 5000, "\u202e\ufeff", "我" * 3000)
    assert not Round.objects.filter(reflected_at=None).exists()
