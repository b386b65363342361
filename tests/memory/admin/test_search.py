from django.urls import reverse

from tests.fixtures.people import pages
from tests.memory.search.rows import chat, memory, note


def shown(actor, **query):
    return pages(actor).get(reverse("admin:find"), query).content.decode()


def test_the_page_shows_each_kind_as_text_with_its_reasons_and_a_link(owner, teammate):
    rows = {
        "note": note(owner, "<script>oolong</script>"),
        "message": chat(owner, "More oolong, please.")[0],
        "memory": memory(owner, "I like oolong."),
    }
    page = shown(owner, q="oolong")
    assert "&lt;script&gt;<mark>oolong</mark>&lt;/script&gt;" in page
    assert "Same words" in page
    assert all(reverse(f"admin:{kind}", args=[row.id]) in page for kind, row in rows.items())
    assert "I like" not in shown(owner, q="oolong", kind="note")
    assert "Nothing matches" in shown(teammate, q="oolong")


def test_a_refusal_is_shown_on_the_page(owner):
    assert "May not be before" in shown(owner, q="tea", since="2025-02-01", until="2025-01-01")
