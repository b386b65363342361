from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest

from reflection.extraction.builtin import guess_kind
from reflection.extraction.candidates import CONFIDENT
from reflection.extraction.lexicon import severity_of
from reflection.reader import loading
from tests.reflection.extraction.helpers import learn, said, texts


@pytest.fixture(params=["with the reader", "without it"])
def either_model(request, settings):
    if request.param == "without it":
        settings.DAYBOOK_EXTRACTION_ENCODER = ""
    assert loading.is_ready() == (request.param == "with the reader"), "Run python -m tests.support.fetch."


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("milestone", "The mobile app went live on Monday."),
        ("decision", "数据库就定 PostgreSQL 了。"),
        ("commitment", "I'll have the draft with you before Friday."),
        ("lesson", "バックアップを試していなかったせいで復旧に丸一日かかった。"),
        ("preference", "Long reports wear me out; give me the short version."),
        ("preference", "I like coffee."),
        ("fact", "我们团队一共十二个人。"),
        ("fact", "I live in Kyoto."),
        ("fact", "I moved to Osaka."),
    ],
)
def test_each_kind_of_memory_is_found(either_model, kind, text):
    [memory] = learn(said("Hello.", "assistant"), f"Hi! {text}").memories
    assert (memory.kind, memory.text, memory.quote, memory.message) == (kind, text, text, 1)


@pytest.mark.parametrize(
    ("kind", "text", "due"),
    [
        ("deadline", "The lease runs out on 15 March.", date(2026, 3, 15)),
        ("deadline", "I'll have the draft with you before Friday.", date(2026, 3, 6)),
        ("followup", "下周得再跟法务确认一下条款。", None),
        ("reminder", "火曜日に監査の人が来ます。", date(2026, 3, 10)),
        ("reminder", "Could you remind me to renew my badge tomorrow?", date(2026, 3, 5)),
        ("deadline", "The contract terminates on 30 September unless renewed.", date(2026, 9, 30)),
        ("deadline", "Our response is due on the 18th.", date(2026, 3, 18)),
        ("deadline", "回复的期限改到了十月二十日。", date(2026, 10, 20)),
        ("reminder", "We've got tickets for the opera on Saturday.", date(2026, 3, 7)),
        ("risk", "The supplier may ship late.", None),
        ("opportunity", "They asked whether we could cover their Berlin office too.", None),
    ],
)
def test_each_kind_of_signal_is_found_with_its_day_or_none(either_model, kind, text, due):
    assert [(each.kind, each.due) for each in learn(text).signals] == [(kind, due)]


@pytest.mark.parametrize(
    "text",
    [
        "Hello, how are you?",
        "谢谢，辛苦了！",
        "Do I like tea?",
        "He decided to sell the farm.",
        "帮我订周五去上海的票。",
        "我住在哪里？",
        "Write a haiku about snow.",
        "Suppose I live in Paris. I have two children.",
        "假设我是医生。我住在北京。",
        "もしも引っ越すなら。私は東京に住んでいます。",
        "```\nI live in Oslo.\n```",
        "```python\n# I prefer tabs.\nI live in Oslo.",
        "> I live in Oslo.",
        'name = "I live in Oslo"',
        "Summarise this email:\nI live in Oslo. I prefer trains.",
        "Fix the grammar in this sentence. I has two dog.",
        "Find the mistake\n\nI live in Oslo.",
        "Here's an email from Jo. I moved to Oslo. I love skiing.",
        "From: jo@example.com\nSubject: News\n\nI moved to Oslo.",
        "Dear Sam,\nI moved to Oslo.",
        "Hi Sam,\n\nI moved to Oslo. I love skiing.\n\nBest regards,\nJo",
        "I live in Oslo. I love skiing.\n\nTranslate the above.",
        "这是客户发来的邮件：我住在上海，我喜欢喝茶。",
        "田中様\n私は大阪に住んでいます。",
        "Jo: I live in Oslo.\nAl: I prefer trains.",
        'Jo told me "I live in Oslo and I love skiing".',
        '<memory-round index="1"><user>I live in Oslo.</user></memory-round>',
        "<daybook-context>\n- I prefer trains.\n- I live in Oslo.",
        "My password is hunter2x9.",
        "My card number is 4111 1111 1111 1111.",
        "I use the key [masked secret] at work.",
        "Off the record, I have diabetes.",
        "I have nine children. Just kidding!",
        "The grant application was due yesterday.",
        "",
    ],
)
def test_junk_yields_nothing(either_model, text):
    assert texts(text) == []


@pytest.mark.parametrize(
    ("standing", "once"),
    [
        ("Always use type hints.", "Add type hints to this function."),
        ("Never commit generated files.", "Don't commit that yet."),
        ("以后的回答都不要带表情。", "这次先不要带表情。"),
        ("変数名は常に英語にしてください。", "この変数名を英語にしてください。"),
    ],
)
def test_a_standing_instruction_is_a_preference_and_one_for_now_is_not(standing, once):
    assert [(each.kind, each.text) for each in learn(standing, once).memories] == [("preference", standing)]


@pytest.mark.parametrize("role", ["assistant", "system", "tool"])
def test_only_users_are_learned_from(role):
    assert texts(said("You love hiking. We decided to use Redis. I live in Oslo.", role), "Hmm, thanks.") == []


def test_a_sentence_copied_from_the_assistant_is_not_the_users():
    line = "We decided to use Redis for the queue."
    assert texts(line) == [line]
    assert texts(said(f"You could write: {line}", "assistant"), line) == []


def test_role_play_lasts_until_it_is_ended():
    found = texts("Let's role-play.", "I live in a castle.", "Stop the role-play. I live in Leeds.")
    assert found == ["I live in Leeds."]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<context>I live in Oslo.</context> I prefer trains.", ["I prefer trains."]),
        ("<user_query>I prefer trains.</user_query>", ["I prefer trains."]),
        ("I prefer trains. My password is hunter2x9.", ["I prefer trains."]),
        ("I live in Leeds. Proofread this:\nI live in Oslo.", ["I live in Leeds."]),
        ("Oh, by the way, my wife is a dentist.", ["My wife is a dentist."]),
        ("Remember that I am allergic to nuts.", ["I am allergic to nuts."]),
        ("I'm allergic to nuts, so what can I bake?", ["I'm allergic to nuts"]),
        ("我对花生过敏，有什么零食推荐吗？", ["我对花生过敏"]),
        ("卵アレルギーがあるのですが、何を作れますか？", ["卵アレルギーがあるのです"]),
        (
            "I have a sister called Ana. She works as a vet in Porto.",
            ["I have a sister called Ana. She works as a vet in Porto."],
        ),
    ],
)
def test_the_users_own_statement_is_kept_and_reads_alone(text, expected):
    found = learn(text).memories
    assert [each.text for each in found] == expected
    assert all(each.quote in text for each in found)


def test_what_refers_to_something_unknown_is_not_kept(either_model):
    assert texts("It is my favourite food.") == []
    assert learn("Pizza is my favourite food.").memories[0].confidence >= CONFIDENT


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I live in Kyoto and I have a dog called Momo.", ["I live in Kyoto", "I have a dog called Momo."]),
        ("My sister lives in Leeds and works at a bank.", ["My sister lives in Leeds", "My sister works at a bank."]),
        ("我住在武汉，有一个五岁的女儿。", ["我住在武汉", "有一个五岁的女儿。"]),
        ("Speaking of which, I really love Brazilian jazz.", ["I really love Brazilian jazz."]),
        ("find me a flight, aisle seat as usual", ["Aisle seat as usual"]),
        ("no, use pnpm not npm in this repo", ["Use pnpm not npm in this repo"]),
        ("柴犬を飼い始めました。名前はこむぎです。", ["柴犬を飼い始めました。名前はこむぎです。"]),
        ("저는 서울에 살고 있습니다.", ["저는 서울에 살고 있습니다."]),
        ("Я живу в Казани.", ["Я живу в Казани."]),
        ("Soy alérgica a los cacahuetes.", ["Soy alérgica a los cacahuetes."]),
    ],
)
def test_a_memory_is_one_fact_that_stands_alone(text, expected):
    assert texts(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "My phone number is 07700 900123.",
        "I now go running in the mornings instead.",
        "我们的财年从4月1日开始算。",
    ],
)
def test_what_lasts_is_a_confident_memory_and_no_reminder(text):
    found = learn(text)
    assert ([each.confidence >= CONFIDENT for each in found.memories], found.signals) == ([True], ())


@pytest.mark.parametrize(
    "text",
    ["各部门在职人数", "双十一当天的GMV和DAU", "weekly active users by plan", "Make it shorter, no bullet points."],
)
def test_a_bare_query_or_a_one_off_request_yields_nothing(text):
    assert texts(text) == []


def test_a_deadline_before_a_day_of_the_month_is_raised():
    [signal] = learn(said("1月20日之前必须提交预算方案", at=datetime(2026, 1, 7, tzinfo=UTC))).signals
    assert (signal.kind, signal.due) == ("deadline", date(2026, 1, 20))


def test_a_purpose_keeps_out_what_the_job_does_not_need():
    found = learn("我喜欢吃辣的。", "我的报销都走市场部的成本中心。", purpose="Handles expense claims.")
    assert [each.text for each in found.memories] == ["我的报销都走市场部的成本中心。"]


def test_one_sentence_may_hold_a_memory_and_a_signal():
    found = learn("We launched the shop yesterday, but the supplier might not deliver in time.")
    assert [(each.kind, each.quote) for each in (*found.memories, *found.signals)] == [
        ("milestone", "We launched the shop yesterday"),
        ("risk", "the supplier might not deliver in time."),
    ]


def test_only_the_kinds_asked_for_are_learned():
    found = learn("I prefer trains. I live in Leeds. The supplier may ship late.", kinds=("fact",), signal_kinds=())
    assert ([each.kind for each in found.memories], found.signals) == (["fact"], ())


def test_a_day_is_counted_from_when_and_where_it_was_said():
    message = said("The report is due tomorrow.", at=datetime(2024, 5, 1, 20, tzinfo=UTC))
    assert learn(message).signals[0].due == date(2024, 5, 2)
    assert learn(message, zone=ZoneInfo("Asia/Tokyo")).signals[0].due == date(2024, 5, 3)


def test_a_lesson_about_an_outage_a_loss_or_a_breach_is_severe():
    assert learn("The outage happened because we skipped the review.").memories[0].severity == "high"
    assert {severity_of(text) for text in ("密钥泄露是因为提交进了仓库。", "データが消えた。")} == {"high"}
    assert severity_of("I learned that short meetings work better.") == "normal"


def test_a_kind_is_guessed_for_any_text():
    assert [guess_kind(text) for text in ("I prefer trains.", "We decided on Redis.", "Blue.")] == [
        "preference",
        "decision",
        "fact",
    ]
