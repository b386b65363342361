import codecs
import io
import json
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.core.errors import Invalid
from memory.transfer.imports.readers import chatgpt, claude, claude_code, transcript
from memory.transfer.imports.readers.times import read_time
from memory.transfer.uploads import json_values
from memory.transfer.uploads.parts import open_parts
from memory.transfer.uploads.records import Position, Problem, Said
from tests.memory.transfer.imports import samples
from tests.memory.transfer.imports.samples import array, claude_message, event, lines, node, said


def part_of(data):
    return open_parts(io.BytesIO(data), "upload")[0]


def read(module, data):
    return [item for record in module.reader.read(part_of(data), Position()) for item in record.items]


def spoken(items):
    return [(item.message["role"], item.message["content"]) for item in items if isinstance(item, Said)]


def problems(items):
    return [(item.place, item.message) for item in items if isinstance(item, Problem)]


def test_chatgpt_keeps_what_the_user_sees_on_the_current_branch():
    image = {"content_type": "image_asset_pointer", "asset_pointer": "file-1"}
    voice = {"content_type": "audio_transcription", "text": "Thanks"}
    marked = 'See \ue200entity\ue202["city","Hakone",0]\ue201.\ue200cite\ue202turn0search1\ue201【4†source】【注意】'
    conversation = samples.chatgpt(
        "c",
        node("system", "root", "system", "Be brief"),
        node("hidden", "system", "user", "About me", metadata={"is_visually_hidden_from_conversation": True}),
        node("q", "hidden", "user", image, "Where is this?", content_type="multimodal_text", time=1_700_000_060),
        node("abandoned", "q", "assistant", "No idea."),
        node("thinking", "q", "assistant", "Hmm", content_type="thoughts"),
        node("call", "thinking", "assistant", "search", recipient="web"),
        node("result", "call", "tool", "A page"),
        node("a", "result", "assistant", marked),
        node("voice", "a", "user", voice, content_type="multimodal_text"),
        current="voice",
    )
    items = read(chatgpt, array(conversation))
    assert spoken(items) == [("user", "Where is this?"), ("assistant", "See Hakone.【注意】"), ("user", "Thanks")]
    assert {(item.conversation, item.title, item.at.timestamp()) for item in items} == {("c", "Trip", 1_700_000_060)}


def test_chatgpt_without_a_current_node_takes_the_latest_branch():
    answers = [node("new", "q", "assistant", "New", time=1_700_000_009), node("old", "q", "assistant", "Old")]
    items = read(chatgpt, array(samples.chatgpt("c", node("q", "root", "user", "Hi"), *answers)))
    assert spoken(items) == [("user", "Hi"), ("assistant", "New")]


def test_a_loop_of_parents_ends():
    looped = samples.chatgpt("c", node("q", "a", "user", "Hi"), node("a", "q", "assistant", "Hello"), current="a")
    assert spoken(read(chatgpt, array(looped))) == [("user", "Hi"), ("assistant", "Hello")]


def test_claude_is_put_in_order_and_loses_its_thinking():
    blocks = [{"type": "thinking", "thinking": "Hmm"}, {"type": "text", "text": "Rye."}]
    conversation = samples.claude(
        claude_message("3", "human", "Thanks", 5),
        claude_message("2", "assistant", "Hmm Rye.", 1, content=blocks),
        claude_message("1", "human", "Which flour?", 1),
    )
    expected = [("user", "Which flour?"), ("assistant", "Rye."), ("user", "Thanks")]
    assert spoken(read(claude, array(conversation))) == expected


def test_claude_follows_the_latest_branch():
    conversation = samples.claude(
        claude_message("1", "human", "Which flour?", 1, parent_message_uuid="0"),
        claude_message("2", "assistant", "Wheat.", 2, parent_message_uuid="1"),
        claude_message("3", "assistant", "Rye.", 3, parent_message_uuid="1"),
    )
    assert spoken(read(claude, array(conversation))) == [("user", "Which flour?"), ("assistant", "Rye.")]


def test_claude_code_keeps_only_what_was_said():
    data = lines(
        {"type": "summary", "summary": "Fixing tests"},
        event("user", "Caveat", isMeta=True),
        event("user", "<command-name>/clear</command-name>\n<command-args></command-args>"),
        event("user", [{"type": "text", "text": "<system-reminder>x</system-reminder>Fix the <b> tag"}]),
        event("assistant", [{"type": "thinking", "thinking": "Hmm"}, {"type": "tool_use", "name": "Read"}]),
        event("user", [{"type": "tool_result", "content": "file"}]),
        event("user", "Search the code", isSidechain=True),
        event("assistant", [{"type": "text", "text": "Fixed."}]),
        event("user", "[Request interrupted by user]"),
        event("user", "Earlier, we…", isCompactSummary=True),
        event("user", "<command-name>/review</command-name><command-args>the cart</command-args>"),
    )
    items = read(claude_code, data)
    assert spoken(items) == [("user", "Fix the <b> tag"), ("assistant", "Fixed."), ("user", "/review the cart")]
    assert {(item.conversation, item.title) for item in items} == {("s1", "shop")}


RECORDS = [said("こんにちは\u2028hi", role="user"), said("Hello", role="assistant")]


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + lines(*RECORDS),
        b"\r\n" + lines(*RECORDS).replace(b"\n", b"\r\n  \r\n"),
        lines(*RECORDS).rstrip(),
        lines(*RECORDS).replace(b"\n", b"\r"),
        lines(*RECORDS).replace(b'"role": "user"', b'"Role": "User"'),
        codecs.BOM_UTF8 + array(*RECORDS),
        "\n".join(json.dumps(record, indent=2) for record in RECORDS).encode(),
    ],
)
def test_a_transcript_reads_the_same_however_it_was_saved(data):
    items = read(transcript, data)
    assert spoken(items) == [("user", "こんにちは\u2028hi"), ("assistant", "Hello")]
    assert not problems(items)


def test_each_bad_line_is_reported_with_its_place(settings):
    settings.DAYBOOK_MAX_IMPORT_RECORD_BYTES = 5000
    bad = ["{oops", "[1]", said("x", id=[]), {"content": "x"}, said("x", at="soon"), said("x" * 9000), "[" * 4000]
    items = read(transcript, lines(said("first"), *bad) + b'"caf\xe9"\n' + lines(said("last")))
    assert spoken(items) == [("user", "first"), ("user", "last")]
    causes = ["valid JSON", "JSON object", "id", "conversation", "'soon'", "limit", "deeply", "UTF-8"]
    for number, (cause, (place, message)) in enumerate(zip(causes, problems(items), strict=True), start=2):
        assert place == f"line {number}"
        assert cause in message


@pytest.mark.parametrize("cut", [-20, -2])
def test_an_export_cut_short_gives_what_came_before(cut):
    items = read(chatgpt, array(samples.chatgpt_exchange("a"), samples.chatgpt_exchange("b"))[:cut])
    assert items[0].conversation == "a"
    assert "cut short" in problems(items)[0][1]


@pytest.mark.parametrize("block", [7, 256 * 1024])
def test_a_conversation_past_the_limit_is_skipped_and_the_rest_is_read(settings, monkeypatch, block):
    settings.DAYBOOK_MAX_IMPORT_RECORD_BYTES = 2000
    monkeypatch.setattr(json_values, "BLOCK_BYTES", block)
    long = samples.chatgpt_exchange("b", '茶 "} \\' * 1000)
    items = read(chatgpt, array(samples.chatgpt_exchange("a"), long, samples.chatgpt_exchange("c")))
    assert [item.conversation for item in items if isinstance(item, Said)] == ["a", "a", "c", "c"]
    assert problems(items)[0][0] == "record 2"
    assert "limit" in problems(items)[0][1]


@given(st.lists(st.text(), min_size=1, max_size=6), st.booleans(), st.booleans(), st.integers(1, 40))
def test_reading_resumes_after_any_record(texts, as_array, in_zip, block):
    records = [{"text": text} for text in texts]
    data = codecs.BOM_UTF8 + (array(*records) if as_array else lines(*records))
    part = part_of(samples.zipped({"a.json": data}) if in_zip else data)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_values, "BLOCK_BYTES", block)
        values = list(json_values.read_values(part, Position()))
        assert [value.data for value in values] == records
        for index, value in enumerate(values):
            assert list(json_values.read_values(part, value.end)) == values[index + 1 :]


@pytest.mark.parametrize(
    ("spelling", "expected"),
    [
        ("2023-05-08T13:56:00Z", "2023-05-08T13:56+00:00"),
        (" 2023-05-08 13:56 ", "2023-05-08T13:56"),
        ("2023/5/8 13:56", "2023-05-08T13:56"),
        ("2023年5月8日 13時56分", "2023-05-08T13:56"),
        ("1:56 pm on 8 May, 2023", "2023-05-08T13:56"),
        ("Mon, 08 May 2023 13:56:00 GMT", "2023-05-08T13:56+00:00"),
        ("Mon May 08 2023 13:56:00 GMT+0900", "2023-05-08T13:56+09:00"),
        ("25/12/2023", "2023-12-25T00:00"),
        (1683554160, "2023-05-08T13:56+00:00"),
        (1683554160000, "2023-05-08T13:56+00:00"),
    ],
)
def test_times_are_read_as_people_spell_them(spelling, expected):
    assert read_time(spelling) == datetime.fromisoformat(expected)


@pytest.mark.parametrize(
    "spelling", ["01/02/2024", "May 8", "13:56", "2023-05-08 13:56 CST", "0001-01-01", 7, True, {}]
)
def test_a_time_is_never_guessed(spelling):
    with pytest.raises(Invalid):
        read_time(spelling)
