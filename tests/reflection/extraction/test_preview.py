import pytest

from memory.conversations.models import Message
from memory.memories.models import Memory
from reflection.extraction.services import MAX_CHARACTERS
from tests.fixtures.people import agent, pages

PATH = "/reflections/preview"


def user(text):
    return [{"role": "user", "content": text}]


def test_a_preview_shows_memories_signals_and_days_and_stores_nothing(owner):
    messages = user("We launched the shop yesterday. The lease runs out on 15 March.")
    reply = agent(owner, scope="read").post(PATH, {"messages": messages, "at": "2026-03-04T10:00:00Z"})
    found = reply.json()
    assert (reply.status_code, found["method"]) == (200, "builtin")
    assert [(each["kind"], each["quote"]) for each in found["memories"]] == [
        ("milestone", "We launched the shop yesterday.")
    ]
    assert [(each["kind"], each["due"]) for each in found["signals"]] == [("deadline", "2026-03-15")]
    assert [each["date"] for each in found["dates"]] == ["2026-03-03", "2026-03-15"]
    assert not Memory.objects.exists() and not Message.objects.exists()


@pytest.mark.parametrize(
    ("at", "timezone", "day"),
    [
        ("2026-03-04T20:00:00Z", None, "2026-03-05"),
        ("2026-03-04T20:00:00Z", "Asia/Tokyo", "2026-03-06"),
        ("2026-03-04T20:00:00", "Asia/Tokyo", "2026-03-05"),
        ("2026-03-04T01:00:00", "America/Denver", "2026-03-05"),
    ],
)
def test_days_are_local(owner, at, timezone, day):
    reply = agent(owner).post(PATH, {"messages": user("明天"), "at": at, "timezone": timezone})
    assert reply.json()["dates"] == [{"text": "明天", "date": day}]


def test_bad_input_is_refused_by_name(owner):
    client = agent(owner)
    for body, status, field in [
        ({"messages": []}, 400, "messages"),
        ({"messages": [{"role": "king", "content": "x"}]}, 400, "messages.0.role"),
        ({"messages": user("a\x00")}, 400, "messages.0.content"),
        ({"messages": user("x"), "timezone": "Mars/Base"}, 400, "timezone"),
        ({"messages": user("x"), "at": "0001-01-01T00:00:00Z"}, 400, "at"),
        ({"messages": user("x") * 201}, 413, "messages"),
        ({"messages": user("x" * (MAX_CHARACTERS + 1))}, 413, "messages"),
    ]:
        reply = client.post(PATH, body)
        assert (reply.status_code, list(reply.json()["details"])) == (status, [field])


def test_an_outage_of_the_model_does_not_look_like_an_empty_result(owner, llm):
    llm.default = 500
    assert agent(owner).post(PATH, {"messages": user("I live in Leeds.")}).status_code == 503


def test_the_page_shows_results_as_text(owner):
    client = pages(owner)
    assert "Write a few sentences" in client.get("/admin/try-learning/").text
    message = "I prefer tea & <script>cake. The report is due tomorrow."
    page = client.post("/admin/try-learning/", {"message": message, "at": "2026-03-04T10:00"}).text
    assert all(part in page for part in ("Preference", "Deadline", "March 5, 2026", "tea &amp; &lt;script&gt;"))
    assert "<script>cake" not in page


def test_the_page_refuses_a_time_at_the_end_of_the_calendar(owner):
    page = pages(owner).post("/admin/try-learning/", {"message": "Due tomorrow.", "at": "9999-12-31T23:59"})
    assert "The year must be from" in page.text
