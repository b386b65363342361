import io
import os

import pytest

from config.web import bodies
from memory.core import disk
from memory.core.errors import Invalid, TooLarge


def taken(source, **headers):
    environ = {"wsgi.input": source, **headers}
    bodies.take(environ, bodies.Body(source), has_credentials=lambda: True)
    return environ["wsgi.input"]


def test_a_body_comes_whole_across_segments(monkeypatch):
    monkeypatch.setattr(bodies, "SEGMENT_BYTES", 1000)
    data = os.urandom(300_000)
    body = taken(io.BytesIO(data), CONTENT_LENGTH="300000")
    assert (body.read(100_001), body.read(), body.read(1)) == (data[:100_001], data[100_001:], b"")


def test_a_sender_that_stops_times_out(monkeypatch):
    monkeypatch.setattr(bodies, "SILENT_SECONDS", 0.05)
    reading, writing = os.pipe()
    with os.fdopen(reading, "rb") as source, os.fdopen(writing, "wb"), pytest.raises(bodies.TimedOut):
        taken(source, CONTENT_LENGTH="10")


def test_a_slow_sender_may_take_any_time(monkeypatch):
    class Slow(io.BytesIO):
        now = 0

        def read(self, size):
            self.now += size / 50  # Bytes a second.
            assert size / 50 < bodies.SILENT_SECONDS
            return super().read(size)

        def monotonic(self):
            return self.now

    monkeypatch.setattr(bodies, "time", source := Slow(bytes(200_000)))
    assert len(taken(source, CONTENT_LENGTH="200000").read()) == 200_000


def test_a_body_that_ends_early_is_never_acted_on():
    with pytest.raises(Invalid, match="ended before"):
        taken(io.BytesIO(b"username=a"), CONTENT_LENGTH="20")


def test_a_chunked_body_has_a_limit(monkeypatch):
    monkeypatch.setattr(bodies, "LARGEST_CHUNKED_BODY", 200_000)
    with pytest.raises(TooLarge):
        taken(io.BytesIO(bytes(200_001)), HTTP_TRANSFER_ENCODING="chunked")


def test_an_upload_that_the_disk_has_no_room_for_is_refused_unread(monkeypatch):
    monkeypatch.setattr(disk, "RESERVE_BYTES", 2**60)
    with pytest.raises(disk.DiskFull):
        taken(None, CONTENT_LENGTH="50000000", CONTENT_TYPE="multipart/form-data; boundary=x")
