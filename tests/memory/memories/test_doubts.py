import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from memory.identity.spaces.members import add_member
from memory.identity.spaces.services import update_space
from memory.memories.models import Memory
from memory.memories.services import update_memory
from memory.memories.sharing import share_memory
from tests.fixtures.changes import doubt, end, hear
from tests.fixtures.memories import remember, texts
from tests.fixtures.people import agent, api, pages, person

OLD, LATER = "I work at Acme.", "First day at <Globex>!"


@pytest.fixture
def doubted(owner):
    return doubt(hear(owner, OLD, 1), by=hear(owner, f"Guess what. {LATER}", 5, text=LATER, status="pending"))


def listed(actor, **query):
    return [row["text"] for row in api(actor).get("/memories", query).json()["results"]]


def test_a_memory_names_the_later_words_as_said_or_as_edited(owner, doubted):
    expected = {"quote": f"Guess what. {LATER}", "at": "2026-03-05T12:00:00Z"}
    assert [row["doubted_by"] for row in api(owner).get("/memories").json()["results"]] == [expected]
    assert api(owner).get("/memories", {"as_of": "2026-03-04"}).json()["results"][0]["doubted_by"] is None
    Memory.objects.filter(id=doubted.doubted_by_id).update(text="Started at Globex.")
    assert api(owner).get(f"/memories/{doubted.id}").json()["doubted_by"]["quote"] == "Started at Globex."


def test_the_quote_of_a_short_answer_is_not_its_question(owner, team):
    answer = hear(owner, "Globex", 5, question="Who employs you?", text="Globex employs me.")
    old = doubt(hear(owner, OLD, 1), by=answer)
    assert api(owner).get(f"/memories/{old.id}").json()["doubted_by"]["quote"] == "Globex"
    assert "The assistant asked:" in pages(owner).get(reverse("admin:memory", args=[answer.id])).text
    assert share_memory(owner, memory_id=answer.id, space="team").sources.get(is_context=False).quote == "Globex"


def test_the_list_filters_by_doubt_time_and_metadata(owner, doubted):
    tea = remember(owner, "I like tea.", on=3, metadata={"env": "live", "n": 1}).text
    assert (listed(owner, doubted="true"), listed(owner, doubted="false")) == ([OLD], [tea])
    assert (listed(owner, doubted="true", as_of="2026-03-04"), listed(owner, doubted="false", as_of="2026-03-02")) == (
        [],
        [OLD],
    )
    assert (listed(owner, since="2026-03-03"), listed(owner, until="2026-03-01")) == ([tea], [OLD])
    assert (listed(owner, metadata='{"n": 1}'), listed(owner, metadata='{"n": "1"}')) == ([tea], [])


@pytest.mark.parametrize(
    "query",
    [{"as_of": "soon"}, {"metadata": "env"}, {"metadata": "[1]"}, {"since": "2026-03-02", "until": "2026-03-01"}],
)
def test_a_bad_filter_is_refused(owner, query):
    assert api(owner).get("/memories", query).status_code == 400


def test_as_of_lists_what_held_at_the_end_of_the_users_day(db):
    mei = person("mei", timezone="Pacific/Auckland")  # Noon in UTC is the next day there.
    old = end(remember(mei, OLD, on=1), by=remember(mei, LATER, on=5))
    Memory.objects.filter(id=old.id).update(stage="pruned")
    moments = ["2026-03-01", "2026-03-05", "2026-03-05T11:59:59Z", "2026-03-05T12:00:00Z", "2026-03-06"]
    assert [listed(mei, as_of=moment) for moment in moments] == [[], [OLD], [OLD], [LATER], [LATER]]


def test_doubts_cost_a_list_no_queries(owner, doubted):
    def count():
        with CaptureQueriesContext(connection) as queries:
            listed(owner)
        return len(queries)

    count()
    before = count()
    doubt(remember(owner, "I like tea.", on=2), by=doubted.doubted_by)
    assert count() == before


def test_upholding_lifts_the_doubt_for_good(owner, doubted):
    later = doubted.doubted_by
    Memory.objects.filter(id=later.id).update(conflicts_with=doubted)
    for _again in range(2):
        assert agent(owner).post(f"/memories/{doubted.id}/uphold").json()["doubted_by"] is None
    assert doubt(doubted, by=later).doubted_by is None
    assert api(owner).post(f"/memories/{doubted.id}/end").status_code == 409
    api(owner).post(f"/memories/{later.id}/accept")
    assert texts() == [LATER, OLD]


def test_ending_accepts_the_later_words_and_supersedes_by_them(owner, doubted):
    for _again in range(2):
        reply = api(owner).post(f"/memories/{doubted.id}/end").json()
        assert (reply["superseded_by"], reply["doubted_by"]) == (str(doubted.doubted_by_id), None)
    assert (texts(), texts("superseded")) == ([LATER], [OLD])


@pytest.mark.parametrize("verdict", ["uphold", "end"])
def test_a_verdict_takes_the_right_to_accept(owner, outsider, team, verdict):
    reader = person("reader")
    add_member(owner, space="team", username="reader", role="reader")
    old = doubt(remember(owner, OLD, on=1, space="team"), by=remember(owner, LATER, on=5, space="team"))
    update_space(owner, space="team", hold_for_review=True)
    callers = [api(outsider), api(reader), agent(owner), api(owner)]
    assert [each.post(f"/memories/{old.id}/{verdict}").status_code for each in callers] == [404, 403, 403, 200]


@pytest.mark.parametrize(("verdict", "in_force"), [("uphold", [OLD]), ("end", [LATER])])
def test_review_asks_once_and_takes_one_click(owner, doubted, verdict, in_force):
    client = pages(owner)
    page = client.get("/admin/review/").text
    assert "Does this still hold?" in page and "Nothing waits" not in page and page.count("&lt;Globex&gt;") == 1
    assert "March 1, 2026" in page and "March 5, 2026" in page
    assert "Review 1 memory" in client.get("/admin/").text
    assert "Does this still hold?" not in client.post("/admin/review/", {verdict: doubted.id}, follow=True).text
    assert texts() == in_force


def test_review_shows_a_short_answer_with_its_question(owner):
    answer = hear(owner, "Globex!", 5, question="Who employs you?", text="Globex employs me.", status="pending")
    for address in ("/admin/review/", f"/admin/review/{answer.id}/"):
        page = pages(owner).get(address).text
        assert page.index("Who employs you?") < page.index("Globex!")


def test_the_memorys_page_and_the_list_show_the_doubt(owner, doubted):
    client, address = pages(owner), reverse("admin:memory", args=[doubted.id])
    assert [OLD in client.get(f"/admin/memory/memory/?doubted={value}").text for value in ("yes", "no")] == [
        True,
        False,
    ]
    assert "Said later, on March 5, 2026" in client.get(address).text
    assert "Ended on" in client.post(address, {"act": "end"}, follow=True).text


def test_what_is_written_or_reworded_waits_for_the_judge(owner):
    memory = remember(owner, OLD)
    assert memory.unheard == "new"
    Memory.objects.update(unheard="")
    assert update_memory(owner, memory_id=memory.id, category="Work").unheard == ""
    assert update_memory(owner, memory_id=memory.id, text=LATER).unheard == "new"
