import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.conversations.messages import normalise
from memory.core.errors import Invalid, TooLarge

KEY = "sk-proj-" + "Ab3dE6gH9jK2mN5pQ8sT1vW4yZ7"
CALL = {"id": "call_1", "name": "run_sql", "arguments": '{"sql": "SELECT 1"}'}


def read(message):
    return [(said.role, said.content, said.tool_calls, said.tool_call_id) for said in normalise(message)]


def test_a_dump_of_the_openai_sdk():
    from openai.types.chat import ChatCompletionMessage

    call = {"id": "call_1", "type": "function", "function": {"name": "run_sql", "arguments": CALL["arguments"]}}
    dump = ChatCompletionMessage(role="assistant", tool_calls=[call], annotations=[]).model_dump()
    assert read(dump) == [("assistant", "", [CALL], "")]


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ({"role": "developer", "content": "Be brief."}, [("system", "Be brief.", [], "")]),
        ({"role": "tool", "tool_call_id": "call_1", "content": "42"}, [("tool", "42", [], "call_1")]),
        ({"role": "assistant", "content": None, "refusal": "I can't."}, [("assistant", "I can't.", [], "")]),
        ({"role": "assistant", "audio": {"data": "AAAA", "transcript": "Hi"}}, [("assistant", "Hi", [], "")]),
        ({"role": "assistant", "content": "Hi", "reasoning_content": "Hm", "new": None}, [("assistant", "Hi", [], "")]),
        (
            {"role": "user", "content": [{"type": "text", "text": "See"}, {"type": "image_url", "image_url": {}}]},
            [("user", "See\n\n[image]", [], "")],
        ),
        (
            {
                "type": "message",
                "role": "assistant",
                "usage": {"input_tokens": 9},
                "context_management": {"applied_edits": []},
                "content": [
                    {"type": "thinking", "thinking": "Hm", "signature": "x"},
                    {"type": "text", "text": "Looking.", "citations": None},
                    {"type": "tool_use", "id": "call_1", "name": "run_sql", "input": {"sql": "SELECT 1"}},
                ],
            },
            [("assistant", "Looking.", [CALL], "")],
        ),
        (
            {
                "role": "user",
                "content": [
                    {"type": "tool_result", "tool_use_id": "call_1", "content": [{"type": "text", "text": "I am 42"}]},
                    {"type": "text", "text": "Go on."},
                ],
            },
            [("tool", "I am 42", [], "call_1"), ("user", "Go on.", [], "")],
        ),
        ({"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c"}]}, [("tool", "", [], "c")]),
        (
            {"type": "function_call", "call_id": "call_1", "name": "run_sql", "arguments": CALL["arguments"]},
            [("assistant", "", [CALL], "")],
        ),
        ({"type": "function_call_output", "call_id": "call_1", "output": "42"}, [("tool", "42", [], "call_1")]),
        ({"role": "tool", "tool_call_id": "c" * 900, "content": "42"}, [("tool", "42", [], "c" * 200)]),
        ({"type": "reasoning", "id": "rs_1", "summary": []}, []),
    ],
)
def test_sdk_shapes(message, expected):
    assert read(message) == expected


@pytest.mark.parametrize(
    ("message", "field"),
    [
        ("hello", "message"),
        ({"content": "x"}, "role"),
        ({"role": "robot", "content": "x"}, "role"),
        ({"role": "user"}, "content"),
        ({"role": "user", "content": 7}, "content"),
        ({"role": "user", "content": "a\x00"}, "content"),
        ({"role": "user", "content": [{"type": "text"}]}, "content"),
        ({"role": "user", "content": "x", "speeker": "Ann"}, "speeker"),
        ({"role": "assistant", "tool_calls": [{"id": "1"}]}, "tool_calls"),
    ],
)
def test_a_bad_message_names_its_field(message, field):
    with pytest.raises(Invalid) as refusal:
        normalise(message)
    assert list(refusal.value.details) == [field]


def test_the_size_limit_covers_all_parts(settings):
    settings.DAYBOOK_MAX_TEXT_BYTES = 10
    with pytest.raises(TooLarge):
        normalise({"role": "user", "content": ["123456", "123456"]})


def test_secrets_are_masked_wherever_they_are(settings):
    call = {"type": "tool_use", "name": "write", "input": {"text": f"Use this:\n{KEY}"}}
    metadata = {"token": KEY, "password": "hunter2-x9Q"}
    message = {"role": "assistant", "content": [f"It is {KEY}", call], "metadata": metadata}
    assert KEY not in repr(normalise(message))
    assert "hunter2" not in repr(normalise(message))
    settings.DAYBOOK_MASK_SECRETS = False
    assert repr(normalise(message)).count(KEY) == 3


KEYS = st.sampled_from(
    [
        "role",
        "type",
        "content",
        "text",
        "name",
        "id",
        "input",
        "output",
        "function",
        "tool_calls",
        "function_call",
        "audio",
    ]
)
WORDS = st.sampled_from(
    ["user", "assistant", "text", "message", "tool_use", "tool_result", "function_call", "function_call_output"]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | WORDS, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner)
)


@given(st.fixed_dictionaries({"role": st.just("assistant")}) | st.just({}), st.dictionaries(KEYS, VALUES, max_size=3))
def test_any_json_is_read_or_refused(base, rest):
    try:
        messages = normalise(rest | base)
    except Invalid as refusal:
        assert refusal.details
    else:
        assert {type(message.content) for message in messages} == {str}


def test_the_limit_on_all_tool_calls_counts_them_as_they_are_stored(settings):
    call = {"id": "call_1", "function": {"name": "log_in", "arguments": "password: hunter2x"}}
    settings.DAYBOOK_MAX_TEXT_BYTES = 2 * len(call["function"]["arguments"])
    with pytest.raises(TooLarge):
        normalise({"role": "assistant", "tool_calls": [call, call]})
