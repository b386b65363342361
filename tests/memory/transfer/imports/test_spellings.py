"""A transcript's fields as scripts and spreadsheets write them."""

import hashlib
import json
from datetime import UTC, datetime

import pytest

from memory.conversations.models import Message, Round
from memory.core.errors import Invalid
from memory.identity.access import Actor
from memory.index.models import Passage
from memory.jobs.runner import run_to_end
from memory.memories.models import Memory, MemorySource
from memory.suppression.tombstones import suppress
from memory.transfer.imports.readers.times import read_time
from tests.memory.transfer.imports.helpers import imported, stored
from tests.memory.transfer.imports.samples import lines, said
from tests.support.upgrades import migrate_data

NAN = float("nan")
SPELLINGS = {
    "2024-03-02T15:14:07+08:00": ["2024/03/02 3:14:07 下午 GMT+8", {"$date": "2024-03-02T07:14:07Z"}],
    "2024-03-02T09:14:07": ["2024:03:02 09:14:07", "2024-03-02_09-14-07"],
    "2024-03-02T09:14": [
        *["202403020914", 202403020914, 202403020914.0, "20240302091400", 20240302091400, 20240302091400000],
        *["20240302 0914", "20240302_091400", "20240302T0914", 45353.384722222, "45353.3847222"],
        *["2024年3月2日 上午9:14", "2024年3月2日(土) 9:14", "2024年3月2日土曜日 午前9時14分", "令和6年3月2日 9:14"],
        *[
            "２０２４／３／２　９：１４",
            "2024/03/02 周六 09:14",
            "2024.03.02 09:14",
            "2-Mar-24 9:14",
            "'2024-03-02 09:14",
        ],
    ],
    "2024-03-02T15:14": [
        *[
            "2024年3月2日 下午3:14",
            "2024年3月2日星期六 下午3点14分",
            "2024/3/2 午後3:14",
            "2024年3月2日（土）午後3時14分",
        ],
        *["2024年3月2号下午3点14", "2024/3/2 3:14:00 午後", "March 2, 2024 at 3:14\u202fPM", "2024-03-02 3:14 p.m."],
    ],
    "2024-03-02T00:30": ["2024/3/2 上午12:30", "2024/3/2 午前0:30", "2024年3月2日 凌晨12点半"],
    "2024-03-02T12:30": ["2024/3/2 下午12:30", "2024/3/2 午後0:30", "2024年3月2日 中午12:30"],
    "2024-03-02T20:00": ["2024年3月2日 晚上8点", "2024年3月2日 20時"],
    "2024-03-02T09:00": ["2024030209"],
    "2024-03-02T00:00": ["20240302", 20240302, 20240302.0, 45353, "2024年3月2日"],
    "2024-03-02T09:14+00:00": [
        *[1709370840, 1709370840.0, "1709370840000", 1709370840000000, 1709370840000000000, 1.70937084e18],
        *["2024-03-02 09:14:00 UTC", "2024-03-02t09:14:00z"],
    ],
    "2024-03-02T09:14+01:00": [
        "Sat Mar 02 2024 09:14:00 GMT+0100 (Central European Standard Time)",
        "Sat Mar 02 2024 09:14:00 GMT+0100 (Mitteleuropäische Normalzeit)",
        *["2024-03-02 09:14 GMT +0100", "2024-03-02 09:14 utc+1", "2024-03-02 09:14:00 +0100 CET"],
        *["2024-03-02 09:14 Europe/Paris", "2024-03-02T09:14:00+01:00[Europe/Paris]", "Sat Mar  2 09:14:00 CET 2024"],
        *["Sat Mar 02 09:14:00 +0100 2024", "Sat Mar 02 09:14:00 GMT+01:00 2024", "02/Mar/2024:09:14:00 +0100"],
    ],
    "2024-03-02T09:14+08:00": ["Sat Mar 02 2024 09:14:00 GMT+0800 (中国标准时间)", "2024-03-02 09:14:00 +0800 CST"],
    "2024-03-02T09:14+09:00": ["2024/03/02 09:14 JST", "2024/03/02 09:14 (JST)", "2024年3月2日 9:14 (日本時間)"],
    "2024-03-02T09:14-05:30": ["2024-03-02 09:14 UTC\u221205:30", "2 Mar 2024 9:14 AM -0530"],
}


@pytest.mark.parametrize(("spelling", "time"), [(each, time) for time, all_ in SPELLINGS.items() for each in all_])
def test_a_time_with_one_reading_is_read(spelling, time):
    assert read_time(spelling) == datetime.fromisoformat(time)


@pytest.mark.parametrize(
    "spelling",
    [
        *["202413020914", "2403020914", "240302091400", "240302", "02032024", 2024, 0, -1, 3.5, "1.70937E+12"],
        *[
            "24/03/13 09:14",
            "3/2/2024 9:14",
            "2024-03-02 09:14 IST",
            "2024-03-02 09:14 (CST)",
            "2024-03-02 09:14 JST+9",
        ],
        *[
            "2024年3月2日 晚上12:30",
            "2024年3月2日 上午15:14",
            "2024年3月2日 下午",
            "3月2日 9:14",
            "2024-03-02 09:14 Mars/Base",
        ],
    ],
)
def test_any_other_is_refused_with_its_value_and_the_fix(spelling):
    with pytest.raises(Invalid) as refusal:
        read_time(spelling)
    assert str(spelling) in refusal.value.message
    assert "2026-03-02T09:14:00" in refusal.value.message


def test_the_other_fields_are_read_as_a_spreadsheet_writes_them(owner):
    call = [{"id": "t1", "function": {"name": "look", "arguments": "{}"}}]
    empty = {"speaker": NAN, "id": NAN, "at": "", "metadata": "", "tool_calls": NAN, "name": NAN, "tool_call_id": ""}
    data = lines(
        {"\ufeffConversation": 12.0, "ROLE": " Human ", "Content": 42, "ID": 7.0, "Created At": 1709370840}
        | {"Data Source": "shop", "Metadata": '{"channel": "web", "score": NaN}', "at": None},
        said("Yes", 12, role="AI", dataSource="shop", **empty | {"tool_calls": json.dumps(call)}),
        {"conversation": "", "content": NAN, "role": None, **empty},
        said("好", "12", role="用户", data_source="shop", **empty),
    )
    upload = imported(owner, data)

    assert (upload.errors, upload.conversations) == ([], 1)
    assert stored("thread__conversation", "thread__stream__data_source", "role", "content", "source_id", "speaker") == [
        ("12", "shop", "user", "42", "7", ""),
        ("12", "shop", "assistant", "Yes", "", ""),
        ("12", "shop", "user", "好", "", ""),
    ]
    assert set(stored("at")) == {datetime(2024, 3, 2, 9, 14, tzinfo=UTC)}
    assert stored("metadata")[0] == {"channel": "web", "score": None}
    assert stored("tool_calls")[1][0]["name"] == "look"


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"role": "Agent"}, ["'Agent'", "speaker"]),
        ({"id": 1.2345678901234568e18}, ["e+18", "quotes"]),
        ({"metadata": "{'a': 1}"}, ["{'a': 1}", "JSON"]),
        ({"speaker": True}, ["True", "quotes"]),
    ],
)
def test_a_field_that_cant_be_read_names_its_line_and_value(owner, fields, words):
    (error,) = imported(owner, lines(said("Hi"), said("Hello", **fields))).errors
    assert error["place"] == "line 2"
    assert all(word in error["message"] for word in words)


def digest(*fields):
    return hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()


@pytest.mark.parametrize("erased", [False, True])
@pytest.mark.parametrize(
    ("line", "time", "content"),
    [
        (said("Hi", at="202403020914"), "1976-05-31T15:03:40.914000+00:00", "Hi"),
        (said("Hi", at="", timestamp=1709370840), None, "Hi"),
        (said("Hi", **{"Data Source": "shop"}), None, "Hi"),
        (said("ID: kai / PW: Tnk_5582x"), None, "ID: kai / PW: Tnk_5582x"),
        (said("Open ports 5173 5432 6379 8000"), None, "Open ports [masked card]"),
    ],
)
def test_a_line_that_the_first_release_misread_is_still_known(owner, line, time, content, erased):
    imported(owner, lines(said("Stand-in")))
    fingerprint = digest(digest("unknown", "c1", ["", time], "user", content, [], ""), 1)
    if erased:
        suppress(owner.user.personal_space_id, "message", [fingerprint])
    else:
        Message.objects.update(fingerprint=fingerprint)

    upload = imported(owner, lines(line))

    assert (upload.messages, upload.known) == (0, 1)


def test_a_compact_date_that_was_stored_as_1976_is_read_back(owner):
    misread = said("I live in Kyoto.", at="1976-05-31T15:03:40.914Z")
    imported(Actor(owner.user, timezone="Asia/Tokyo"), lines(misread, said("Hello", "c2", at="1976-06-01T00:00Z")))
    run_to_end("reflect")

    migrate_data("memory", "0014_compact_times")

    right = datetime(2024, 3, 2, 0, 14, tzinfo=UTC)
    assert stored("at") == [right, datetime(1976, 6, 1, tzinfo=UTC)]
    assert [model.objects.filter(at=right).count() for model in (Round, Memory, MemorySource, Passage)] == [1, 1, 1, 2]
