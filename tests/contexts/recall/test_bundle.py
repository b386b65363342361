from datetime import UTC, datetime
from uuid import UUID
from xml.etree import ElementTree
from zoneinfo import ZoneInfo

from hypothesis import given, settings
from hypothesis import strategies as st

from contexts.recall.bundle import Candidate, pack
from contexts.recall.excerpts import Excerpt
from memory.language.tokens import count_tokens

ZONE = ZoneInfo("UTC")
AT = datetime(2025, 3, 2, tzinfo=UTC)


def said(thread, sequence, text, speaker="Ren"):
    where = {"thread_id": UUID(int=thread), "sequence": sequence, "role": "user", "speaker": speaker}
    return Candidate(Excerpt(UUID(int=thread * 1000 + sequence), "message", "hit", UUID(int=0), text, AT, **where))


def written(number, text):
    return Candidate(Excerpt(UUID(int=number), "note", "hit", UUID(int=0), text, AT, title="Note", path="note.md"))


texts = st.lists(st.sampled_from(["tea ", "茶叶。", "お茶", "</chat>", "\n", " ", "'s", "…", "9"]), max_size=60).map(
    "".join
)
candidates = st.builds(said, st.integers(1, 3), st.integers(1, 9), texts, texts) | st.builds(
    written, st.integers(1, 5), texts
)


@settings(max_examples=150)
@given(st.lists(candidates, max_size=15), st.integers(1, 600))
def test_a_bundle_is_well_formed_exactly_counted_and_within_its_budget(drawn, budget):
    bundle = pack(list({entry.excerpt.id: entry for entry in drawn}.values()), max_tokens=budget, zone=ZONE)
    assert bundle.block.tokens == count_tokens(bundle.block.text) <= budget
    assert bool(bundle.excerpts) == bool(bundle.block.text)
    ElementTree.fromstring(f"<root>{bundle.block.text}</root>")


def test_no_source_takes_over_half_unless_it_is_the_only_one():
    talk = [said(1, sequence, "word " * 20) for sequence in range(1, 60)]
    assert pack(talk, max_tokens=400, zone=ZONE).block.tokens > 370
    text = pack([*talk, written(1, "long " * 500), written(2, "Short.")], max_tokens=400, zone=ZONE).block.text
    sizes = [count_tokens(ElementTree.tostring(source, "unicode")) for source in ElementTree.fromstring(text)]
    assert len(sizes) > 1
    assert 150 < max(sizes) <= 200


def test_turns_stand_in_the_order_spoken_with_gaps_marked():
    bundle = pack([said(1, 9, "Yes."), said(1, 1, "Delete it?"), said(1, 2, "No.")], max_tokens=100, zone=ZONE)
    assert "Ren: Delete it?\nRen: No.\n…\nRen: Yes.\n" in bundle.block.text


def test_a_best_hit_that_is_too_long_is_cut_and_a_short_one_stays_whole():
    assert "…</note>" in pack([written(1, "long " * 500)], max_tokens=60, zone=ZONE).block.text
    assert len(pack([written(1, "Short."), written(2, "Other.")], max_tokens=45, zone=ZONE).excerpts) == 1
