"""Background work that takes long: a large reflection, and a language model that hangs or drips."""

import itertools
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx

from benchmarks.load.stalls.stage import Stage, finds, staged, until

ROUNDS, STATEMENTS = 40, 25
LEARNING_SECONDS = 180
VECTOR_SECONDS = 15
MODEL_TIMEOUT_SECONDS = 3

_THINGS = ["kettle", "ladder", "violin", "compass", "lantern", "saddle", "teapot", "anvil", "easel", "hammock"]
_PLACES = ["attic", "cellar", "garage", "studio", "pantry", "shed", "office", "barn", "porch", "loft"]
_OWNERS = ["aunt", "uncle", "cousin", "neighbour", "sister", "brother", "niece", "nephew", "landlord", "teacher"]


def reflection() -> list[str]:
    facts = (
        f"I keep my {owner}'s {thing} in the {place}, in box {number}."
        for number, (owner, thing, place) in enumerate(itertools.product(_OWNERS, _THINGS, _PLACES))
    )
    with staged() as stage:
        user, ended = stage.users[0], threading.Event()
        for _ in range(ROUNDS):
            last = _record(user, " ".join(itertools.islice(facts, STATEMENTS))).raise_for_status().json()["id"]

        def keep_recording(writer: int) -> float:
            """To another conversation of the stream: a round in the same one would put learning off."""
            times = [0.0]
            while not ended.wait(1):
                text = f"And what about step {writer}.{len(times)}?"
                times.append(stage.expect("recording a round", partial(_record, user, text, conversation="other")))
            return max(times)

        with stage.watched(f"reflecting on {ROUNDS} rounds"), ThreadPoolExecutor(8) as pool:
            waits = pool.map(keep_recording, range(8))
            try:
                _end_conversation(user)
                if not until(lambda: _is_learned(user, last), seconds=LEARNING_SECONDS):
                    stage.faults.append(f"idle: the rounds were not learned within {LEARNING_SECONDS} s")
            finally:
                ended.set()
        print(f"The longest wait to record a round to that stream: {max(waits):.2f} s")
        return stage.faults


def _is_learned(user: httpx.Client, round_id: str) -> bool:
    return user.get(f"/rounds/{round_id}").raise_for_status().json()["reflection"] == "done"


def hung_model() -> list[str]:
    with _model(drips=False) as model, staged(model.env) as stage:
        _occupy_the_model(stage, model, "a hung model")
        return stage.faults


def dripping_model() -> list[str]:
    """With a short timeout, to see that it holds."""
    timeout = {"DAYBOOK_LLM_TIMEOUT_SECONDS": str(MODEL_TIMEOUT_SECONDS)}
    with _model(drips=True) as model, staged(model.env | timeout) as stage:
        _occupy_the_model(stage, model, "a dripping model")
        if not until(lambda: model.abandoned, seconds=4 * MODEL_TIMEOUT_SECONDS):
            stage.faults.append("endless: no call to the model timed out")
        return stage.faults


def _occupy_the_model(stage: Stage, model: "_Model", what: str) -> None:
    with stage.watched(what):
        for user in stage.users:
            for number in range(3):
                _record(user, f"I prefer green tea, and my kiln is number {number}. " * 40).raise_for_status()
            _end_conversation(user)
        if not until(lambda: model.calls, seconds=30):
            stage.faults.append("idle: the model was never called")
        time.sleep(5)
        started = time.monotonic()
        stage.bystander.post("/notes", json={"body": "The puppy chewed my sneakers."}).raise_for_status()
        # No word is shared, so only a vector finds it.
        if not until(lambda: finds(stage.bystander, "dog destroyed shoes", "puppy"), seconds=VECTOR_SECONDS):
            stage.faults.append(f"starved: another tenant's note got no vector within {VECTOR_SECONDS} s")
        print(f"Another tenant waited {time.monotonic() - started:.1f} s for a vector; model calls: {model.calls}")


def _record(user: httpx.Client, text: str, *, conversation: str = "") -> httpx.Response:
    messages = [{"role": "user", "content": text}, {"role": "assistant", "content": "Noted."}]
    return user.post("/rounds", json={"data_source": "bench", "conversation": conversation, "messages": messages})


def _end_conversation(user: httpx.Client) -> None:
    user.post("/conversations/end", json={"data_source": "bench"}).raise_for_status()


class _Model(ThreadingHTTPServer):
    def __init__(self, *, drips: bool) -> None:
        super().__init__(("127.0.0.1", 0), _NeverAnswers)
        self.drips, self.calls, self.abandoned, self.ended = drips, 0, 0, threading.Event()
        self.env = {"DAYBOOK_LLM_URL": f"http://127.0.0.1:{self.server_port}/v1", "DAYBOOK_LLM_MODEL": "stalled"}


class _NeverAnswers(BaseHTTPRequestHandler):
    server: _Model

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.calls += 1
        if not self.server.drips:
            self.server.ended.wait()
            return
        with suppress(OSError):
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: application/json\r\n\r\n")
            while not self.server.ended.wait(1):
                self.wfile.write(b"\n")
        self.server.abandoned += 1


@contextmanager
def _model(*, drips: bool) -> Iterator[_Model]:
    with _Model(drips=drips) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        try:
            yield model
        finally:
            model.ended.set()
            model.shutdown()
