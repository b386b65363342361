"""Measures over HTTP, rounds in and memories out, whether Daybook hears changes, answers and finished tasks.

python -m benchmarks.reflection.changes [PATH...]

A path is a file of cases, as in data/changes/, or a folder of such files. A folder may hold Memora's files too, at any
depth. Each case has a user of its own, and each thing that is said has a conversation of its own.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from uuid import uuid4

import httpx

from benchmarks.harness import serve, wait_until_settled
from benchmarks.reflection import memora
from benchmarks.reflection.outcomes import Record, Tally, listed

DATA = Path(__file__).parents[1] / "data" / "changes"

# A trial yields whenever it has to wait for the server, so that many can wait together.
Trial = Iterator[None]


def say(client: httpx.Client, *turns: tuple[str, str]) -> None:
    where = {"conversation": uuid4().hex}
    for messages in (turns[:-1], turns[-1:]) if turns[:-1] else (turns,):
        body = {"messages": [{"role": role, "content": content} for role, content in messages]}
        client.post("/rounds", json=body | where).raise_for_status()
    client.post("/conversations/end", json=where).raise_for_status()


def try_change(client: httpx.Client, case: Record, count: Callable[[str, bool, bool], None]) -> Trial:
    path = f"/memories/{client.post('/memories', json={'text': case['earlier']}).raise_for_status().json()['id']}"
    say(client, ("user", case["later"]))
    yield
    memory = client.get(path).raise_for_status().json()
    is_ended, is_doubted = memory["status"] != "accepted", bool(memory["doubted_by"])
    if case["ends"]:
        count("Changes ended", is_ended, True)
        count("Changes ended or doubted", is_ended or is_doubted, True)
    else:
        count("Look-alikes ended", is_ended, False)
        count("Look-alikes doubted", is_doubted, False)


def try_task(client: httpx.Client, case: Record, count: Callable[[str, bool, bool], None]) -> Trial:
    """A task that raised no signal counts as not closed."""
    say(client, ("user", case["earlier"]))
    yield
    raised = {each["id"] for each in listed(client, "/signals", "open")}
    say(client, ("user", case["later"]))
    yield
    is_closed = bool(raised) and raised.isdisjoint(each["id"] for each in listed(client, "/signals", "open"))
    count("Tasks raised", bool(raised), True)
    count("Tasks closed" if case["ends"] else "Tasks wrongly closed", is_closed, case["ends"])


def try_answer(client: httpx.Client, case: Record, count: Callable[[str, bool, bool], None]) -> Trial:
    say(client, ("user", "Hello."), ("assistant", case["asked"]), ("user", case["answer"]))
    yield
    if case["words"]:
        texts = [each["text"].lower() for each in listed(client, "/memories", "accepted")]
        count("Short answers learned", any(all(word in text for word in case["words"]) for text in texts), True)
    else:
        kept = listed(client, "/memories", "accepted", "pending") + listed(client, "/signals", "open")
        count("Junk from answers", bool(kept), False)


def try_part(client: httpx.Client, case: Record, count: Callable[[str, bool, bool], None]) -> Trial:
    say(client, ("user", case["earlier"]))
    yield
    say(client, ("user", case["later"]))
    yield
    in_force = listed(client, "/memories", "accepted")
    texts = [each["text"].lower() for each in in_force if each["sources"][0]["quote"] in case["earlier"]]
    is_right = any(case["stays"] in text for text in texts) and not any(case["goes"] in text for text in texts)
    count("One fact changed, the rest kept", is_right, True)


def try_store(client: httpx.Client, case: Record, count: Callable[[str, bool, bool], None]) -> Trial:
    """Among many memories, the risk is that a change ends its neighbour."""
    ids = [client.post("/memories", json={"text": text}).raise_for_status().json()["id"] for text in case["earlier"]]
    yield
    for words in case["later"]:
        say(client, ("user", words))
        yield
    in_force = {each["id"]: bool(each["doubted_by"]) for each in listed(client, "/memories", "accepted")}
    for place, memory_id in enumerate(ids):
        is_ended, is_doubted = memory_id not in in_force, in_force.get(memory_id, False)
        if place in case["ends"]:
            count("Among many: ended", is_ended, True)
            count("Among many: ended or doubted", is_ended or is_doubted, True)
        else:
            count("Among many: bystanders ended", is_ended, False)
            count("Among many: bystanders doubted", is_doubted, False)


TRIALS = {"store": try_store, "change": try_change, "task": try_task, "answer": try_answer, "part": try_part}


def measure(client_for: Callable[[str], httpx.Client], cases: Sequence[Record]) -> Tally:
    tally = Tally()

    def start(case: Record) -> tuple[httpx.Client, Trial]:
        def count(measure: str, counts: bool, is_good: bool) -> None:
            tally.add(measure, case["lang"], counts, is_good=is_good, case=list(case.values())[2:])

        client = client_for(uuid4().hex)
        return client, TRIALS[case["test"]](client, case, count)

    running = list(map(start, cases))
    while running := [(client, trial) for client, trial in running if next(trial, "done") is None]:
        for client, _trial in running:
            wait_until_settled(client)
    return tally


def report(title: str, tally: Tally, *, errors: bool) -> None:
    print(title, *tally.lines(), *(sorted(tally.faults) if errors else ()), sep="\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path, default=[DATA])
    parser.add_argument("--errors", action="store_true", help="print each case that goes wrong")
    parser.add_argument("--port", type=int)
    options = parser.parse_args()
    files = [file for path in options.paths for file in (sorted(path.rglob("*.jsonl")) if path.is_dir() else [path])]
    with serve(port=options.port) as server:
        client_for = server.add_application()
        for file in (each for each in files if len(each.suffixes) == 1):
            report(file.name, measure(client_for, memora.read(file)), errors=options.errors)
        tally = Tally()
        transcripts = [each for each in files if each.name.endswith(".messages.jsonl")]
        if runs := [memora.measure(client_for(each.stem), each, tally) for each in transcripts]:
            speed = sum(messages for messages, _seconds in runs) / sum(seconds for _messages, seconds in runs)
            report(f"Memora, at {speed:.0f} messages a second", tally, errors=options.errors)


if __name__ == "__main__":
    main()
