import re
from itertools import pairwise

from memory.memories.models import Memory
from tests.fixtures.memories import day, remember
from tests.fixtures.people import pages

LIST = "/admin/memory/memory/"


def chain(actor, *texts):
    rows = [remember(actor, text) for text in texts]
    for old, new in pairwise(rows):
        Memory.objects.filter(id=old.id).update(status="superseded", superseded_by=new, ended_at=day(2))
    return rows


def notice(actor, memory):
    found = re.search(
        r'<div class="db-notice db-warning">(.*?)</div>', pages(actor).get(f"{LIST}{memory.id}/").text, re.S
    )
    return found[1] if found else ""


def test_the_page_leads_to_what_replaced_it_and_to_the_latest(owner):
    first, second, third, last = chain(owner, "Kiln <one>.", "Oven <two>.", "Stove three.", "Grill four.")
    links = [re.findall(r'href="[^"]*/([^/]+)/"', notice(owner, each)) for each in (first, third, last)]
    assert links == [[str(second.id), str(last.id)], [str(last.id)], []]
    assert "Oven &lt;two&gt;." in notice(owner, first)
    Memory.objects.filter(id=third.id).update(superseded_by=None)
    assert "What replaced it is no longer kept." in notice(owner, third)


def test_the_list_shows_searches_and_exports_what_replaced_each(owner):
    old, new = chain(owner, "Kiln one.", "Oven <two>.")
    client, query = pages(owner), {"status": "superseded", "q": "oven", "o": "8"}
    page = client.get(LIST, query)
    assert list(page.context["cl"].result_list) == [old]
    assert f'href="{LIST}{new.id}/">Oven &lt;two&gt;.</a>' in page.text
    assert client.get(f"{LIST}csv/", query).getvalue().decode().rstrip().endswith('"Oven <two>."')
    assert "field-successor" not in client.get(LIST).text
