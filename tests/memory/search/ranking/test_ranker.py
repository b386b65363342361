from datetime import timedelta

import pytest

from memory.identity.models import Space
from memory.search.services import RELEVANT, Filters, search
from tests.memory.search.rows import NOON, chat, embed, memory, note, texts

SMALL_TALK = ["Good morning!", "The kettle is broken again.", "Shall we order lunch?", "The train was late."]


@pytest.mark.parametrize(
    ("query", "content"),
    [
        ("CAFE", "We met at the café."),
        ("ｉｎｖｏｉｃｅ", "The invoices went out."),
        ("buy", "I bought a bicycle."),
        ("销售额", "上个季度华东区的销售额增长了一成。"),
        ("猫", "うちの猫は毎朝五時に起きます。"),
        ("ｻｰﾊﾞｰ", "昨夜サーバーが止まりました。"),
        ("postgresql", "数据库就定PostgreSQL了。"),
        ("the who", "The Who played last."),
    ],
)
def test_a_keyword_is_found_before_any_vector_exists(owner, query, content):
    chat(owner, *SMALL_TALK[:2], content, *SMALL_TALK[2:])
    assert texts(owner, query)[0] == content


@pytest.mark.parametrize(
    ("wanted", "lookalike"),
    [("order_items", "order items, order items"), ("ERR-4012", "ERR-4013 after 4012 rows"), ("v1.2.3", "v1.3.2")],
)
def test_an_identifier_beats_its_parts(owner, wanted, lookalike):
    note(owner, f"In the end the trouble came down to {wanted}, as far as anyone here can tell.")
    note(owner, lookalike)
    embed()
    assert wanted in texts(owner, wanted)[0]


@pytest.mark.parametrize(
    ("spelling", "query"),
    [
        ("INV-{}", "When is the invoice {} due?"),
        ("{}", "When is the invoice {} due?"),
        ("a{}f", "Which invoice is due for {}?"),
    ],
)
def test_a_rare_code_beats_lookalikes_that_are_closer_in_meaning(owner, spelling, query):
    wanted, *others = (spelling.format(20931 + 1117 * number) for number in range(30))
    for other in others:
        note(owner, f"The invoice {other} is due next Friday.")
    note(owner, f"I prefer the sencha from Lisbon, batch {wanted}, because it keeps its scent all through the winter.")
    embed()
    assert wanted in texts(owner, query.format(wanted))[0]


def test_wording_that_one_note_holds_gains_points_and_a_single_shared_word_does_not(owner):
    note(owner, "The harbour crane was repainted in spring.")
    note(owner, "Lunch is served at noon.")
    embed()

    def keyword_points(query):
        (hit,) = (hit for hit in search(owner, query=query, explain=True) if "crane" in hit.text)
        return hit.explanation.points["keywords"]

    assert keyword_points("When was the harbour crane last repainted?") > 15
    assert keyword_points("Which bird looks like a crane?") < 8


def test_a_question_with_no_word_of_its_answer_ranks_it_first(owner):
    note(owner, "定期代は半年分をまとめて給与と一緒に支給します。", title="通勤手当")
    note(owner, "休みを取るときは、三日前までに勤怠システムで申請してください。", title="有給休暇")
    embed()
    assert search(owner, query="電車代は会社が出してくれますか")[0].title == "通勤手当"


def test_meaning_finds_what_keywords_miss(owner):
    chat(owner, *SMALL_TALK, "My beagle chewed the sofa.", "Oh no.")
    assert texts(owner, "dog") == []
    embed()
    assert texts(owner, "dog")[0] == "My beagle chewed the sofa."


def test_a_fresh_write_leads_among_embedded_ones(owner):
    chat(owner, *SMALL_TALK * 8)
    embed()
    chat(owner, "Hello.", "The gate code is zebra.")
    assert texts(owner, "gate code")[0] == "The gate code is zebra."


def test_a_reply_is_found_by_the_words_of_its_question(owner):
    chat(owner, *SMALL_TALK, "Where did you go on holiday?", "Lisbon, for ten days with my sister.", *SMALL_TALK)
    embed()
    assert "Lisbon, for ten days with my sister." in texts(owner, "holiday destination")[:2]


def test_notes_and_memories_compete_with_chat(owner):
    chat(owner, "How do refunds work?", {"role": "assistant", "content": "I can look that up."}, *SMALL_TALK)
    note(owner, "Refunds are paid within 14 days.", title="Refund policy")
    memory(owner, "I am allergic to peanuts.")
    embed()
    assert texts(owner, "How many days do refunds take?")[0] == "Refunds are paid within 14 days."
    assert texts(owner, "Which nuts must I avoid?")[0] == "I am allergic to peanuts."


def test_a_named_speaker_comes_first(owner):
    chat(
        owner,
        {"speaker": "Ana Ruiz", "content": "I play the cello."},
        {"speaker": "田中太郎", "content": "I play the drums."},
    )
    assert texts(owner, "What does Ana play?")[0] == "I play the cello."
    assert texts(owner, "田中さん play")[0] == "I play the drums."


@pytest.mark.parametrize("when", ["in March 2025", "in March", "2025年3月", "on 10 March 2025"])
def test_a_date_in_the_query_picks_among_equals(owner, when):
    for name, days in (("winter", -60), ("wanted", 0), ("summer", 120)):
        chat(owner, f"I cooked risotto, {name}.", at=NOON + timedelta(days=days))
    assert texts(owner, f"What did I cook {when}?")[0] == "I cooked risotto, wanted."


def test_yesterday_in_a_message_is_the_day_before_it(owner):
    chat(owner, "I ran a race yesterday.")
    chat(owner, "I ran a race today.")
    assert texts(owner, "race on 9 March 2025")[0] == "I ran a race yesterday."


def test_glossary_aliases_widen_a_query_both_ways(owner):
    note(owner, "三月的销售额很好。")
    note(owner, "ARR is up.")
    assert texts(owner, "营收") == []
    glossary = {"销售额": ["营收"], "recurring revenue": ["ARR"]}
    Space.objects.filter(id=owner.user.personal_space_id).update(glossary=glossary)
    assert texts(owner, "营收") == ["三月的销售额很好。"]
    assert texts(owner, "recurring revenue") == ["ARR is up."]
    assert texts(owner, "carrot") == []


@pytest.mark.parametrize(
    ("first", "correction", "query"),
    [
        ("The launch party is on Thursday.", "Correction: the party is Friday.", "When is the launch party?"),
        ("发布会定在周四举行。", "发布会改到周五了。", "发布会什么时候举行？"),
    ],
)
def test_a_spoken_correction_comes_first(owner, first, correction, query):
    chat(owner, first, "Noted.")
    chat(owner, correction, "Noted.", at=NOON + timedelta(days=1))
    embed()
    assert texts(owner, query)[:2] == [correction, first]


@pytest.mark.parametrize(
    ("related", "unrelated"),
    [("What pet do I have?", "What is the capital of Peru?"), ("数据库选了什么？", "明天的天气怎么样？")],
)
def test_relevance_tells_when_nothing_is_related(owner, related, unrelated):
    chat(owner, *SMALL_TALK, "I have a beagle called Biscuit.", "我们的数据库就定 PostgreSQL 了。")
    embed()
    assert search(owner, query=related)[0].relevance >= RELEVANT
    assert max(hit.relevance for hit in search(owner, query=unrelated)) < RELEVANT


@pytest.mark.parametrize("is_embedded", [True, False])
def test_points_stay_in_range_when_a_filter_leaves_out_the_only_match(owner, is_embedded):
    chat(owner, {"content": "Where is the zebra?", "speaker": "Ana"}, {"content": "Outside.", "speaker": "Ben"})
    if is_embedded:
        embed()
    (hit,) = search(owner, query="zebra", filters=Filters(speaker="Ben"), explain=True)
    assert 0 < hit.score < 1
    assert max(abs(points) for points in hit.explanation.points.values()) < 20
