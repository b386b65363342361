from datetime import UTC, date, datetime
from decimal import Decimal
from itertools import combinations

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memory.episodes.models import Episode
from memory.memories.events import Amount
from memory.memories.models import Memory
from reflection import timeline
from reflection.admin.entities import link_map
from reflection.entities.models import Entity, Mention
from reflection.entities.portraits import Portrait
from reflection.entities.services import get_entity
from reflection.reader.tags import Named
from reflection.signals.services import create_signal
from tests.fixtures.entities import ANA, BISCUIT, fill_field, link, subject
from tests.fixtures.memories import day, remember, texts
from tests.fixtures.people import api, pages


@pytest.fixture(autouse=True)
def _keywords_only(settings):
    settings.DAYBOOK_EMBEDDER = settings.DAYBOOK_RERANKER = ""


def visit(owner, number, pounds):
    details = {"happened_on": date(2026, 3, number), "amount": Amount(Decimal(pounds), "GBP")}
    memory = remember(owner, f"Took Biscuit to the vet, £{pounds}.", on=20, **details)
    link(memory, BISCUIT)
    return memory


@pytest.fixture
def biscuit(owner):
    old, new = remember(owner, "Biscuit eats kibble.", on=1), remember(owner, "Raw food suits Biscuit.", on=9)
    Memory.objects.filter(id=old.id).update(status="superseded", superseded_by=new, ended_at=day(9))
    for source in (old, new, create_signal(owner, text="Book Biscuit's jabs.", due=date(2999, 1, 1))):
        link(source, BISCUIT)
    visit(owner, 3, "60")
    visit(owner, 12, "2.50")
    return subject(owner, "My sister Ana walks Biscuit.", BISCUIT, ANA, on=2)


def test_an_entitys_page_has_what_holds_used_to_happened_and_is_coming(owner, biscuit):
    page = pages(owner).get(f"/admin/entities/{biscuit}/")
    sections = [[row.text for row in page.context[name]["rows"]] for name in ("holds", "used_to", "coming")]
    assert sections == [
        ["Raw food suits Biscuit.", "My sister Ana walks Biscuit."],
        ["Biscuit eats kibble."],
        ["Book Biscuit's jabs."],
    ]
    assert [(each.name, times) for each, times in page.context["linked"]] == [("Ana", 1)]
    assert all(words in page.text for words in ("In all: 62.5 GBP", "60 GBP", "Ended on March 9, 2026 by:"))


def test_pages_take_as_many_queries_however_much_is_known(owner, biscuit):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            for path in ("entities/", f"entities/{biscuit}/", f"entities/{biscuit}/merge/", "timeline/"):
                assert browser.get(f"/admin/{path}").status_code == 200
        return len(captured)

    browser = pages(owner)
    queries()
    few = queries()
    for number, name in enumerate(("Kyoto", "Lisbon", "Porto"), 4):
        subject(owner, f"Biscuit has been to {name}.", Named("place", name), BISCUIT, kind="fact")
        visit(owner, number, str(number))
    assert queries() == few


def test_names_are_escaped(owner, biscuit):
    browser, memory = pages(owner), Memory.objects.get(text__contains="walks")
    browser.post(f"/admin/entities/{biscuit}/edit/", {"name": '"><b>x', "kind": "pet", "aliases": "<b>y\r\n\r\nz"})
    assert get_entity(owner, entity_id=biscuit).aliases == ['"><b>x', "<b>y", "z", "Biscuit"]
    own = [f"entities/{biscuit}/{act}" for act in ("", "edit/", "merge/", "split/", "erase/")]
    for address in [
        *(f"/admin/{path}" for path in ("entities/", "timeline/", *own)),
        f"/admin/memory/memory/{memory.id}/",
    ]:
        page = browser.get(address).text
        assert ("&lt;b&gt;x" in page, "<b>x" in page, "<b>y" in page) == (True, False, False), address


def test_a_person_splits_merges_and_erases(owner, biscuit):
    browser, raw = pages(owner), Memory.objects.get(text__startswith="Raw")
    assert "but not all" in browser.post(f"/admin/entities/{biscuit}/split/").text
    other = browser.post(f"/admin/entities/{biscuit}/split/", {"memories": [raw.id], "name": "Biscuit II"}).url
    [(legend, [likely]), _others] = browser.get(f"{other}merge/").context["groups"]
    assert (legend, likely.entity.id) == ("Likely the same", biscuit)
    assert browser.post(f"{other}merge/", {"into": biscuit}).url == f"/admin/entities/{biscuit}/"

    assert "<dt>Memories</dt><dd>5</dd>" in browser.get(f"/admin/entities/{biscuit}/erase/").text
    browser.post(f"/admin/entities/{biscuit}/erase/", {"memories": "on"})
    assert (texts(), Entity.objects.count()) == ([], 0)


def test_the_map_is_capped_and_gives_each_label_a_row():
    people = [Portrait(Entity(kind="person"), [Mention(name="王" * 40, relation="friend")]) for _ in range(50)]
    drawn = link_map.draw(people, dict.fromkeys(combinations([each.entity.id for each in people], 2), 1))
    assert (len(drawn.nodes), len(drawn.curves)) == (link_map.MOST_NODES, link_map.MOST_LINES)
    for one, other in combinations(drawn.nodes, 2):
        assert one.is_left != other.is_left or abs(one.y - other.y) >= link_map.ROW
    assert all(len(node.label) * 14 <= min(node.label_x, drawn.width - node.label_x) for node in drawn.nodes)
    assert link_map.draw([Portrait(Entity(kind="place"), [Mention(name="Kyoto")])], {}) is None


def test_the_timeline_goes_by_the_users_days_and_is_filtered(owner, biscuit):
    def entries(**filters):
        return [(each.sort, each.day.day) for each in timeline.list_entries(owner, **filters)[:]]

    api(owner).patch("/me", {"timezone": "Asia/Tokyo"})
    owner.user.refresh_from_db()
    remember(owner, "We opened the shop.", on=5, kind="milestone")
    late = datetime(2026, 3, 14, 20, tzinfo=UTC)
    told = Episode.objects.create(space=owner.user.personal_space, at=late, text="问Biscuit的药", open=True)
    Episode.objects.create(space=owner.user.personal_space, at=day(1), text="Asked for biscuits.")

    assert entries() == [("episode", 15), ("event", 12), ("change", 9), ("milestone", 5), ("event", 3), ("episode", 1)]
    assert entries(entity=biscuit) == [("episode", 15), ("event", 12), ("change", 9), ("event", 3)]
    assert entries(sort="milestone") == [("milestone", 5)]
    browser = pages(owner)
    assert "Left open" in browser.get("/admin/timeline/").text
    assert [browser.get(f"/admin/timeline/?{bad}=x").status_code for bad in ("sort", "entity")] == [400, 404]
    browser.post(f"/admin/timeline/{told.id}/delete/")
    assert entries(sort="episode") == [("episode", 1)]


def test_an_events_form_changes_and_clears_its_day_and_amount(owner):
    memory, browser = visit(owner, 3, "60"), pages(owner)
    address = f"/admin/memory/memory/{memory.id}/"
    form = {"text": memory.text, "kind": "event", "category": "Events", "happened_on": "2026-03-04", "unit": "EUR"}
    assert 'value="60"' in browser.get(f"{address}edit/").text
    page = browser.post(f"{address}edit/", form | {"amount": "70.5"}, follow=True).text
    assert ("March 4, 2026" in page, "70.5 EUR" in page) == (True, True)
    browser.post(f"{address}edit/", form)
    assert Memory.objects.values_list("amount", "unit").get() == (None, "")
    browser.post(f"{address}edit/", form | {"kind": "fact"})
    assert Memory.objects.values_list("kind", "happened_on").get() == ("fact", None)


def test_the_profile_shows_and_removes_a_field(owner):
    fill_field(remember(owner, "I live in Kyoto."), home="Kyoto")
    browser = pages(owner)
    assert "<bdi>Kyoto</bdi>" in browser.get("/admin/profile/").text
    assert "<bdi>Kyoto</bdi>" not in browser.post("/admin/profile/fields/home/remove/", follow=True).text


def test_home_says_and_changes_how_long_conversations_are_kept(owner):
    def after(days):
        return browser.post("/admin/retention/", {"retention_days": days}, follow=True).text

    browser = pages(owner)
    assert "deleted after 30 days" in browser.get("/admin/").text
    assert "deleted after 90 days" in after(90)
    assert "Must be from 1 to" in after(0)
    assert "kept for ever" in after("")
