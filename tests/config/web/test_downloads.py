import threading

import pytest
from django.http import StreamingHttpResponse

from config.web import downloads
from memory.core.admission import Place
from tests.support.waiting import wait_until


def test_a_download_that_nobody_reads_is_dropped(monkeypatch, transactional_db):
    monkeypatch.setattr(downloads, "SILENT_SECONDS", 0.05)
    download = downloads.Download(StreamingHttpResponse([b"erased since"]), Place())
    wait_until(lambda: "download" not in [thread.name for thread in threading.enumerate()])
    with pytest.raises(ConnectionAbortedError):
        list(download)
