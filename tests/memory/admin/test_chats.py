import csv
import io
import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memory.conversations import rendering
from memory.conversations.models import Stream, Thread
from memory.conversations.recording import record_round
from memory.notes.services import create_note
from tests.fixtures.conversations import say
from tests.fixtures.memories import day
from tests.fixtures.people import pages

THREADS, STREAMS, ROUNDS = (f"/admin/memory/{name}/" for name in ("thread", "stream", "round"))


def said(client, address, **query):
    return [
        each.strip() for each in re.findall(r'db-said" dir="auto">(.*?)</div>', client.get(address, query).text, re.S)
    ]


def rows(actor, address, **query):
    return list(pages(actor).get(address, query).context["cl"].result_list)


def test_every_page_of_a_chat_renders_what_was_said_but_not_tool_output(owner):
    messages = [
        {"role": "user", "content": "one\ntwo"},
        {"role": "tool", "content": "**raw**  <b>"},
        {"role": "assistant", "content": "**重要：**締切"},
    ]
    record_round(owner, messages=messages)
    client, chat = pages(owner), f"{THREADS}{Thread.objects.get().id}/"
    for address in (chat, f"/memory-manage/{Stream.objects.get().id}", "/admin/activity/"):
        assert said(client, address) == ["<p>one<br>\ntwo</p>", "<p><strong>重要：</strong>締切</p>"]
    assert 'tabindex="0">**raw**  &lt;b&gt;</pre>' in client.get(chat).text
    assert said(client, chat, source=1)[1] == '<p class="db-text">**重要：**締切</p>'


def test_a_message_runs_nothing_and_loads_nothing():
    texts = ['<img src="https://a.test/x" onerror="x()"><script>x()</script>', "![cat](https://a.test/c.png)", "# Top"]
    markup, image, heading = rendering.render_chat(texts)
    assert re.findall(r"<(\w+)", markup) == ["p"]
    assert image.strip() == '<p>!<a href="https://a.test/c.png" rel="noopener noreferrer">cat</a></p>'
    assert heading.strip() == "<h1>Top</h1>"


@pytest.mark.parametrize(
    "text",
    [
        "if [[ -f x ]]; then",
        "[todo]: https://a.test",
        "[x](javascript:go())",
        "[x](/admin/)",
        "[x](//a.test)",
        "![x](data:image/png;base64,AAAA)",
    ],
)
def test_markup_that_would_hide_words_stays_text(text):
    assert rendering.render_chat([text])[0].strip() == f"<p>{text}</p>"


def test_a_page_has_a_budget_and_one_message_cannot_use_it_up(monkeypatch):
    monkeypatch.setattr(rendering, "STEPS_FOR_A_MESSAGE", 200)
    monkeypatch.setattr(rendering, "STEPS_FOR_A_PAGE", 500)
    heavy = "*a* <i> " * 200
    shown = rendering.render_chat([heavy, "*light*", heavy, heavy, "*late*"])
    assert shown[0] == f'<p class="db-text">{heavy.replace("<i>", "&lt;i&gt;")}</p>'
    assert (shown[1].strip(), shown[4]) == ("<p><em>light</em></p>", '<p class="db-text">*late*</p>')


def test_a_long_conversation_costs_no_more_than_its_page(owner):
    client = pages(owner)

    def cost(rounds):
        for number in range(rounds):
            say(owner, f"Question {rounds} {number}?")
        with CaptureQueriesContext(connection) as queries:
            shown = said(client, f"{THREADS}{Thread.objects.get().id}/")
        return len(queries), len(shown)

    cost(10)
    assert cost(1) == cost(12)


def test_conversations_and_streams_go_by_their_latest_words(owner):
    for name, number in [("a", 9), ("b", 5), ("c", 2), ("a", 1)]:
        say(owner, f"About {name}{number}", conversation=name, data_source=name, at=day(number))
    say(owner, "About d", conversation="d", data_source="a", at=day(3))
    assert [row.conversation for row in rows(owner, THREADS)] == ["a", "b", "d", "c"]
    assert [row.data_source for row in rows(owner, STREAMS)] == ["a", "b", "c"]
    days = {"since": "2026-03-04", "until": "2026-03-06"}
    assert [str(row) for address in (THREADS, STREAMS) for row in rows(owner, address, **days)] == ["b", "b"]
    assert re.findall(r"About (\w)", pages(owner).get("/admin/").text) == ["a", "b", "d", "c"]
    stream = Stream.objects.get(data_source="a")
    assert re.findall(r"About (\w)", pages(owner).get(f"{STREAMS}{stream.id}/").text) == ["a", "d"]


def test_conversations_are_found_and_sorted_by_the_name_on_show(owner):
    say(owner, "Zebras?", conversation="1"), say(owner, "Hello"), say(owner, "Yaks?", conversation="2")
    Thread.objects.filter(conversation="2").update(title="apples")
    assert [row.label for row in rows(owner, THREADS, o="0")] == ["apples", "Main conversation", "Zebras?"]
    for query, name in [("ZEBRA", "Zebras?"), ("main", "Main conversation"), ("Äpple", "apples")]:
        assert [row.label for row in rows(owner, THREADS, q=query)] == [name]


def test_previews_of_a_chat_are_plain_words(owner):
    say(owner, "# Tea\n\n**Green** or <b>[[black]]?", "- `Sencha`\n- Assam", conversation="1")
    page, asked = pages(owner).get(ROUNDS).text, "Tea Green or &lt;b&gt;[[black]]?"
    assert (asked in page, "• Sencha • Assam" in page, asked in pages(owner).get(THREADS).text) == (True, True, True)
    assert [rendering.preview(text, 80) for text in ("42.", "---", "")] == ["42.", "---", ""]


def test_rounds_are_searched_and_exported_whole(owner):
    long = "and so on " * 60
    texts = [("user", f"{long}crème"), ("assistant", "Checking."), ("user", "More"), ("assistant", f"{long}quince")]
    found = record_round(owner, messages=[{"role": role, "content": text} for role, text in texts])
    say(owner)
    assert [row.id for row in rows(owner, ROUNDS, q="CREME checking quince")] == [found.id]
    body = pages(owner).get(f"{ROUNDS}csv/", {"q": "quince"}).getvalue().decode("utf-8-sig")
    [_headings, row] = csv.reader(io.StringIO(body))
    assert row[:2] == [f"{long}crème\n\nMore", f"Checking.\n\n{long}quince"]


def test_deleting_a_round_on_its_page_keeps_the_title(owner):
    first, _second = say(owner, "Tea?"), say(owner)
    Thread.objects.update(title="Brewing")
    assert pages(owner).post(f"{ROUNDS}{first.id}/delete/", follow=True).context["title"] == "Brewing"


def test_a_notes_page_has_links_in_tables_and_bold_beside_cjk(owner):
    target = create_note(owner, title="Tea", body="Green.")
    row = create_note(owner, title="List", body="| a | b |\n|---|---|\n| [[Tea|Sencha]] | **重要：**締切 |")
    page = pages(owner).get(f"/admin/memory/note/{row.id}/").text
    assert re.search(rf'<td><a href="[^"]*{target.id}/"[^>]*>Sencha</a></td>\s*<td><strong>重要：</strong>締切', page)
