"""Each kind of question, through the real reader, once the rounds are gone."""

from datetime import timedelta
from xml.etree import ElementTree

import pytest
from django.utils import timezone

from memory.jobs import runner
from memory.memories.categories.services import mute_category
from memory.memories.models import Memory
from memory.memories.services import create_memory
from tests.contexts.helpers import handed, recall
from tests.fixtures.changes import end
from tests.fixtures.conversations import say
from tests.fixtures.people import api


def ago(days):
    return timezone.now() - timedelta(days=days)


def live(actor, *rounds):
    """Each is the days ago, the user's words and perhaps the reply. The cleanup then takes the old ones."""
    for number, (days, words, *reply) in enumerate(rounds):
        say(actor, words, *(reply or ["Noted."]), conversation=f"chat {days} {number}", at=ago(days))
    runner.run_to_end("reflect")
    runner.run_to_end("episodes")
    runner.run_to_end("cleanup")


def write(actor, *texts, **options):
    written = [create_memory(actor, text=text, **options) for text in texts]
    runner.run_to_end("reflect")
    return written


def given(actor, query, **body):
    return ElementTree.fromstring(recall(actor, query, **body)["text"] or "<recall/>")


VISITS = {
    "What have I spent at the vet?": (
        ["Took Biscuit to the vet today, £62.", "Paid the vet £140 for Biscuit's teeth.", "Filled up the car, £55."],
        "202 GBP",
    ),
    "我在宠物医院一共花了多少钱？": (
        ["今天带猫去宠物医院，花了380元。", "宠物医院打疫苗花了150元。", "今天加油花了300元。"],
        "530 CNY",
    ),
    "動物病院に全部でいくら払った？": (
        ["今日、動物病院で6,200円払った。", "動物病院でワクチンを打って4,000円だった。", "ガソリンを5,000円入れた。"],
        "10200 JPY",
    ),
}


@pytest.mark.parametrize("question", VISITS)
def test_a_sum_covers_each_matching_event_in_date_order(owner, question):
    said, total = VISITS[question]
    live(owner, *zip((150, 90, 60), said, strict=True))
    recalled = given(owner, question)
    events = recalled.find("events")
    assert (events.get("count"), events.get("total")) == ("2", total)
    assert [each.get("date") for each in events] == [str(ago(days).date()) for days in (150, 90)]
    assert recalled.find("kept").get("since") == str(timezone.now().date())


def test_a_sum_keeps_to_its_days_and_says_what_did_not_fit(owner):
    for days in range(1, 41):
        write(owner, "Paid $4 for a coffee.", kind="event", at=ago(days))
    events = given(owner, "How much did I spend on coffee in the last 30 days?", max_tokens=300).find("events")
    assert (events.get("count"), events.get("total")) == ("30", "120 USD")
    assert int(events.get("not_shown")) == 30 - len(events) > 0
    assert events[-1].get("date") == str(ago(1).date())


def test_a_sum_with_an_event_that_has_no_amount_is_partial(owner):
    write(owner, "Took Biscuit to the vet, £62.", kind="event", at=ago(9))
    write(owner, "Paid the vet for another visit with Biscuit.", kind="event", at=ago(3))
    events = given(owner, "How much have I spent on vet visits?").find("events")
    assert events.get("total") == "62 GBP"
    assert "1 with no amount" in events.get("partial")


def test_a_sum_leaves_out_the_muted_and_other_peoples(owner, teammate, team):
    write(owner, "Paid $30 for a taxi.", kind="event")
    (muted,) = write(owner, "Paid $20 for a taxi to the clinic.", kind="event", category="health")
    write(teammate, "Paid $99 for a taxi.", kind="event", space=team.id)
    mute_category(owner, category_id=muted.category_id)
    recalled = recall(owner, "How much have I spent on taxis?")["text"]
    assert 'total="30 USD"' in recalled
    assert "clinic" not in recalled


def test_yesterdays_episodes_come_though_no_word_matches(owner):
    live(
        owner,
        (5, "Can you recommend a laptop bag for my commute?", "I'd go for the Bellroy Transit."),
        (1, "My tomato leaves are curling. What should I do?", "Water them less often, and move them out of the wind."),
    )
    (episode,) = given(owner, "What did we talk about yesterday?").iter("episode")
    assert "tomato" in episode.text


def test_the_assistants_recommendation_outlasts_its_round(owner):
    live(owner, (100, "Can you recommend a novel for my long flight?", "I'd recommend Piranesi by Susanna Clarke."))
    assert "Assistant: I'd recommend Piranesi" in given(owner, "Which novel did you recommend?").find("episode").text


def test_a_returning_customer_is_met_with_their_last_visit(owner):
    live(owner, (45, "Sync fails with error E-4012 since the update.", "I've opened ticket NV-20931 for you."))
    text = handed(owner, "/context", query="Hi, it is still broken", conversation="new")["text"]
    assert "E-4012" in text
    assert "NV-20931" in text


def test_a_bare_yes_is_recalled_for_with_the_turns_before_it(owner):
    (port,) = write(owner, "The staging database runs on port 5544.", data_source="ops")
    say(
        owner, "I need to connect.", "Shall I look up the staging database's port?", data_source="ops", conversation="c"
    )
    reply = handed(owner, "/context", query="yes please", data_source="ops", conversation="c")
    assert str(port.id) in [item["id"] for item in reply["items"]]


def test_someone_is_found_under_any_alias(owner):
    write(owner, "My sister Priya lives in Leeds.", "Priya works as a paramedic.", "My sister has two cats.")
    write(owner, "My brother Tom lives in Hull.")
    assert len(given(owner, "Who is Priya?").findall("memory")) == 3
    assert "paramedic" in recall(owner, "What is my sister's job?")["text"]


def test_what_is_known_of_the_user_starts_with_the_profile(owner):
    write(owner, "We decided to use Postgres.", "I love jazz.", "My name is Dana Whitfield.")
    first, *rest = (each.text for each in given(owner, "What do you know about me?"))
    assert (first, sorted(rest)) == ("My name is Dana Whitfield.", ["I love jazz.", "We decided to use Postgres."])


@pytest.mark.parametrize("question", ["What has changed in the last two months?", "Where did I live before?"])
def test_old_and_new_stand_side_by_side(owner, question):
    (old,) = write(owner, "My flat is in Leeds.", at=ago(200))
    (new,) = write(owner, "Home is Bristol now.", at=ago(20))
    end(old, by=new)
    was, now = given(owner, question).find("change")
    assert (was.text, was.get("outdated"), was.get("until")) == (old.text, "true", str(ago(20).date()))
    assert (now.text, now.get("outdated")) == (new.text, None)
    assert given(owner, "What has changed in the last three days?").find("change") is None


def test_a_weekly_class_is_on_this_week(owner):
    live(owner, (80, "I have Spanish classes every Tuesday."))
    assert "Spanish" in given(owner, "What is on next week?").find("signal").text


@pytest.mark.parametrize(
    "question", ["When did I go to Japan?", "When is Biscuit due at the groomer?", "我的血型是什么？"]
)
def test_a_near_topic_is_no_answer(owner, question):
    live(owner, (50, "I went to Portugal last spring."), (9, "My dog Biscuit is nine."), (3, "我对花生过敏。"))
    assert recall(owner, question)["items"] == []


def test_a_memory_and_the_message_that_it_quotes_are_not_both_given(owner):
    messages = [{"role": "user", "content": "We decided to launch on Fridays.", "id": "m1"}]
    api(owner).post("/rounds", {"messages": messages})
    live(owner, (0, "We decided to bill in euros. Can you draft a note about that for the finance team?"))
    assert Memory.objects.count() == 2
    launch = recall(owner, "launch Fridays")["items"]
    assert [(item["kind"], item["source_id"]) for item in launch if item["kind"] != "episode"] == [("memory", "m1")]
    assert "memory" not in [item["kind"] for item in recall(owner, "bill in euros")["items"]]
