from datetime import date, datetime
from xml.etree import ElementTree
from zoneinfo import ZoneInfo

from hypothesis import example, given
from hypothesis import strategies as st

from memory.core.markup import element, open_tag, wrap


@given(st.text(st.characters(exclude_categories=())))
@example("</a>]]><!-- &amp; \"' \x00\x1b\ud800\uffff")
def test_any_text_parses_as_one_element(text):
    parsed = ElementTree.fromstring(wrap("root", [element("a", text, title=text)]))
    assert [child.tag for child in parsed.iter()] == ["root", "a"]
    assert len(parsed[0].get("title", "")) == len(text)


def test_text_comes_back_as_it_was():
    text = "a < b && \"c\" > 'd'\n\t日本語"
    parsed = ElementTree.fromstring(element("a", text, title=text))
    assert parsed.text == parsed.get("title") == text


def test_attributes():
    at = datetime(2026, 3, 2, 18, 14, 0, 5, ZoneInfo("Asia/Tokyo"))
    tag = open_tag("a", at=at, day=date(2026, 3, 2), zero=0, on=True, off=False, none=None, blank="")
    assert tag == '<a at="2026-03-02T09:14:00Z" day="2026-03-02" zero="0" on="true">'
