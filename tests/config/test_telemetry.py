"""Nothing calls out. Every process here has, as its only proxy, a listener on loopback that forwards nothing."""

import os
import re
import select
import socket
import subprocess
import sys
from contextlib import closing

import pytest
from django.conf import settings
from huggingface_hub.constants import HF_HOME

from benchmarks.harness import Server, wait_until_settled
from config.runtime.interpreter import child_environment

# ONNX Runtime makes its first call 9 seconds after its import.
LISTEN_SECONDS = 12
CI_SIGNS = "CI|BUILDKITE|CIRCLECI|GITHUB_ACTIONS|GITLAB_CI|JENKINS_URL|TF_BUILD"
SWITCHES = ("ORT_DISABLE_TELEMETRY", "HF_HUB_OFFLINE", "HF_HUB_DISABLE_TELEMETRY", "DO_NOT_TRACK", "DISABLE_TELEMETRY")


@pytest.fixture(scope="module")
def dead_end():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener


@pytest.fixture(scope="module")
def bare_env(dead_end, tmp_path_factory):
    """Without the switches, and without the signs of a CI service, which ONNX Runtime also reads."""
    proxy = f"http://127.0.0.1:{dead_end.getsockname()[1]}"
    unset = re.compile(rf"{'|'.join(SWITCHES)}|{CI_SIGNS}|.*_proxy", re.IGNORECASE)
    env = {name: value for name, value in child_environment().items() if not unset.fullmatch(name)}
    for name in ("http_proxy", "https_proxy", "all_proxy"):
        env[name] = env[name.upper()] = proxy
    # ONNX Runtime keeps its unsent events in the cache folder.
    return env | {"XDG_CACHE_HOME": str(tmp_path_factory.mktemp("cache")), "HF_HOME": HF_HOME}


@pytest.fixture(scope="module")
def server(bare_env, tmp_path_factory):
    with closing(Server(tmp_path_factory.mktemp("server"), env={})) as running:
        own = {name: value for name, value in running.env.items() if os.environ.get(name) != value}
        running.env = bare_env | own | {"DAYBOOK_CACHE_DIR": str(settings.DAYBOOK_CACHE_DIR), "TZ": "Asia/Shanghai"}
        running.start()
        yield running


@pytest.fixture(scope="module")
def admin(server):
    return server.login("admin", re.search(r"Password: +(\S+)", server.log.read_text())[1])


def heard(dead_end, seconds):
    if not select.select([dead_end], [], [], seconds)[0]:
        return b""
    with dead_end.accept()[0] as caller:
        return caller.recv(200) or b"a connection"


def test_a_server_that_embeds_reflects_and_searches_calls_nobody(admin, dead_end):
    said = [{"role": "user", "content": "I prefer green tea in the morning."}, {"role": "assistant", "content": "OK."}]
    admin.post("/rounds", json={"messages": said}).raise_for_status()
    admin.post("/conversations/end", json={}).raise_for_status()
    wait_until_settled(admin, timeout=300)
    assert admin.get("/status").json()["embedder"]
    assert admin.get("/memories").json()["results"]
    assert admin.post("/search", json={"query": "favourite drink", "thorough": True}).json()["results"]
    assert heard(dead_end, LISTEN_SECONDS) == b""


def test_the_machine_s_zone_reaches_the_roles(admin):
    assert admin.get("/me").json()["timezone"] == "Asia/Shanghai"
    cleanup = admin.get("/jobs/cleanup").json()
    assert (cleanup["schedule"], cleanup["timezone"]) == ("0 4 * * *", "Asia/Shanghai")


def test_importing_one_module_is_enough_to_turn_telemetry_off(bare_env):
    script = """
import os, sys
def at_import(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"), os.environ.get("HF_HUB_DISABLE_TELEMETRY"), flush=True)
        os._exit(0)
sys.addaudithook(at_import)
import memory.ai.encoders.local
"""
    assert subprocess.check_output([sys.executable, "-c", script], env=bare_env, text=True) == "1 1\n"
