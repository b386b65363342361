"""Runs a block in bash, with functions standing in for the programs that can't run in a test."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

from daybook_client import cli
from tests.docs.checks import check
from tests.docs.exceptions import PROGRAMS

PLAIN_TOOLS = ("cat", "mkdir")


def run_shell(code, url):
    with tempfile.NamedTemporaryFile("r") as noted:
        # With no PATH, a program that isn't accounted for is an error.
        env = {**os.environ, "PATH": "/nonexistent", "NOTED": noted.name, "PASSWORD": "correct horse battery"}
        command = [shutil.which("bash"), "--norc", "-euc", f"{_prelude(url)}\n{code}"]
        done = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stdout + done.stderr
        for line in Path(noted.name).read_text().split("\0\n")[:-1]:
            check(*line.split("\0"))


def _prelude(url):
    # Whatever address a block names, curl reaches only the test's server.
    curl = [shutil.which("curl"), "-qsS", "--fail-with-body", "--noproxy", "*", "--connect-to"]
    client = shlex.join([sys.executable, "-m", "daybook_client"])
    return "\n".join(
        [
            """note() { printf '%s\\0' "$@" >> "$NOTED"; echo >> "$NOTED"; }""",
            *(f'{program}() {{ note {program} "$@"; }}' for program in PROGRAMS),
            *(f'{tool}() {{ {shutil.which(tool)} "$@"; }}' for tool in PLAIN_TOOLS),
            f'curl() {{ {shlex.join(curl)} ::{urlsplit(url).netloc} "$@"; }}',
            f'daybook() {{ case $1 in {"|".join(cli.names())}) {client} "$@";; *) note daybook "$@";; esac; }}',
        ]
    )
