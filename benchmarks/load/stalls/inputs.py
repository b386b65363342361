"""Input within the size limits that could cost far more than its size."""

import itertools
import secrets
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial

import httpx

from benchmarks.load.stalls.stage import GIVE_UP_SECONDS, Stage, staged

AT_ONCE = 4
LARGEST_PAGE_BYTES = 2 * 2**20
_STORED_OR_REFUSED = (200, 201, 400, 413)


def costly_inputs() -> list[str]:
    with staged() as stage:
        notes = {user: user.post("/notes", json={"body": _log(500_000)}).json()["id"] for user in stage.users[:AT_ONCE]}
        line = {"op": "append", "text": "2024-03-09 10:00:00 INFO done"}
        _try(stage, "appending to a 500 KB log", lambda user: user.post(f"/notes/{notes[user]}/edit", json=line))
        _try(stage, "a 1 MB log in a round", _round([{"role": "user", "content": _log(1_000_000)}]))
        _try(stage, "9 MB of empty messages", _round([{"role": "user", "content": ""}] * 300_000), (400, 413))
        spaces = f"a{' ' * 1_000_000}b"
        _try(stage, "a million spaces in a round", _round([{"role": "user", "content": spaces}]), _STORED_OR_REFUSED)
        _try(stage, "a million spaces in a note", _note(spaces), _STORED_OR_REFUSED)
        aliases = f"---\nlong: &a {'x' * 30_000}\ncopies: [{', '.join(['*a'] * 900)}]\n---\nAliases."
        _try(stage, "900 YAML aliases", _note(aliases), _STORED_OR_REFUSED)
        _open_in_the_admin(stage, aliases)
        return stage.faults


def _try(
    stage: Stage, what: str, send: Callable[[httpx.Client], httpx.Response], statuses: tuple[int, ...] = (200, 201)
) -> None:
    """Once alone, for its own cost, and then from several users at once."""

    def once(user: httpx.Client, seconds: float = GIVE_UP_SECONDS) -> float:
        return stage.expect(what, partial(send, user), statuses=statuses, seconds=seconds)

    with stage.watched(what), ThreadPoolExecutor(AT_ONCE) as pool:
        print(f"{what} took {once(stage.users[0], seconds=3):.2f} s alone")
        list(pool.map(once, stage.users[:AT_ONCE]))


def _open_in_the_admin(stage: Stage, body: str) -> None:
    password, admin = secrets.token_urlsafe(), f"{stage.server.url}/admin"
    stored = stage.server.add_user("reader", password=password).post("/notes", json={"body": body})
    if not stored.is_success:
        return
    browser = stage.server.client()
    token = browser.get(f"{admin}/login/").cookies["csrftoken"]
    browser.post(f"{admin}/login/", data={"username": "reader", "password": password, "csrfmiddlewaretoken": token})
    with stage.watched("the page of 900 YAML aliases"):
        page = browser.get(f"{admin}/memory/note/{stored.json()['id']}/")
    print(f"The page has {len(page.content):,} bytes")
    if page.status_code != 200 or len(page.content) > LARGEST_PAGE_BYTES:
        stage.faults.append(f"wrong: the page of aliases gave {page.status_code}, with {len(page.content):,} bytes")


def _round(messages: list[dict[str, str]]) -> Callable[[httpx.Client], httpx.Response]:
    # A conversation each, since a repeated message is skipped.
    return lambda user: user.post("/rounds", json={"conversation": secrets.token_hex(4), "messages": messages})


def _note(body: str) -> Callable[[httpx.Client], httpx.Response]:
    return lambda user: user.post("/notes", json={"body": body})


def _log(size: int) -> str:
    start = datetime(2024, 3, 2, tzinfo=UTC)
    lines = (
        f"{start + timedelta(seconds=37 * number):%Y-%m-%d %H:%M:%S} INFO worker-{number % 7} took {number % 900} ms\n"
        for number in itertools.count()
    )
    return "".join(itertools.islice(lines, size // 40))[:size]
