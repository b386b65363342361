import json
import os
import tomllib
from concurrent.futures import ThreadPoolExecutor

import httpx

from daybook_client.servers import DEFAULT_URL
from tests.docs.exceptions import DATA
from tests.docs.shell import run_shell


def run(language, code, *, url, names):
    """`names` are the globals that a page's Python blocks share."""
    code = code.replace(DEFAULT_URL, url)
    match language:
        case "sh":
            run_shell(code, url)
        case "python":
            # In a thread, where `asyncio.run` works even if this one has had an event loop.
            with ThreadPoolExecutor(1) as pool:
                pool.submit(_run_python, code, names).result()
        case "http":
            request, _newline, body = code.partition("\n")
            method, path = request.split()
            headers = {"Authorization": f"Bearer {os.environ['DAYBOOK_KEY']}"}
            reply = httpx.request(method, url + path, json=json.loads(body or "null"), headers=headers, timeout=60)
            assert reply.is_success, reply.text
        case "toml":
            tomllib.loads(code)
        case _:
            assert language in DATA, f"Nothing runs a block marked {language!r}."


def _run_python(code, names):
    exec(compile(code, "<snippet>", "exec"), names)
