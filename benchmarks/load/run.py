"""32 clients in 4 tenants against two web processes and two workers, all started here, on loopback. Linux only.

faults    the web server, a worker, Valkey and PostgreSQL are killed in turn with SIGKILL
steady    no faults: requests a second, and memory over time
backup    a backup is taken under the load, and restored into an empty home
fairness  one tenant imports a great deal, and the others wait for their jobs

`stalls` runs these, each against one server on default settings, while another tenant and /healthz are probed:

reflection       40 rounds of 25 statements are learned while more are recorded
hung-model       the language model never answers
dripping-model   it sends a newline each second
stalled-clients  clients stop sending, or stop reading
stopped-stores   PostgreSQL and Valkey get SIGSTOP
full-disk        the disk fills (needs root, to mount a small one)
costly-inputs    large logs, empty messages, a million spaces, YAML aliases

Exits 1 if any check fails.
"""

import argparse
import itertools
import json
import random
import statistics
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import httpx

from benchmarks.load import checks
from benchmarks.load.cluster import Cluster, cluster
from benchmarks.load.stalls import STALLS
from benchmarks.load.stalls.stage import Skipped
from benchmarks.load.traffic import MIX, Client, make_clients, traffic

TENANTS, USERS = 4, 8
VICTIMS = ("web", "worker", "valkey", "postgres")
SECONDS_BETWEEN_KILLS = 15
SETTLE_SECONDS = 300
TARGET_RATE = 100
MOST_MEMORY_GROWTH = 0.1
IMPORTED_MESSAGES = 50_000
LONGEST_FAIR_WAIT_SECONDS = 30


@dataclass(frozen=True)
class Trial:
    cluster: Cluster
    clients: Sequence[Client]
    seconds: float
    port: int | None


def faults(trial: Trial) -> list[str]:
    kills: Counter[str] = Counter()
    pause, chance = min(SECONDS_BETWEEN_KILLS, trial.seconds / (len(VICTIMS) + 1)), random.Random(0)
    with traffic(trial.clients, trial.cluster.urls):
        started = time.monotonic()
        for number, role in enumerate(itertools.islice(itertools.cycle(VICTIMS), round(trial.seconds / pause) - 1), 1):
            _sleep_until(started + pause * (number + chance.uniform(-0.4, 0.4)))
            kills[role] += trial.cluster.kill(role, turn=kills[role])
        _sleep_until(started + trial.seconds)
    print(f"Killed: {_listed(kills)}")
    _describe_traffic(trial.clients, time.monotonic() - started)
    spared = [f"spared: {role} was never killed" for role in VICTIMS if not kills[role]]
    return spared + _verify(trial.clients, trial.cluster)


def steady(trial: Trial) -> list[str]:
    samples, cpu_before, own_before = [], trial.cluster.cpu_milliseconds(), time.process_time()
    with traffic(trial.clients, trial.cluster.urls):
        started = time.monotonic()
        for tenth in range(1, 11):
            _sleep_until(started + trial.seconds * tenth / 10)
            samples.append(trial.cluster.megabytes())
    rate = _describe_traffic(trial.clients, time.monotonic() - started)
    cpu = trial.cluster.cpu_milliseconds() - cpu_before
    cpu["clients"] = round((time.process_time() - own_before) * 1000)
    requests = sum(len(client.timings) for client in trial.clients)
    print("CPU for each request:", ", ".join(f"{role} {spent / requests:.1f} ms" for role, spent in cpu.items()))
    print(f"The load had {cpu.total() / 1000 / (requests / rate):.2f} cores")
    for role in samples[-1]:
        print(f"MB at each tenth, {role}:", *(sample[role] for sample in samples))
    growth = samples[-1].total() / samples[4].total() - 1
    print(f"Memory changed by {growth:+.1%} in the second half, to {samples[-1].total()} MB")
    found = checks.unsettled(trial.clients, trial.cluster.urls, seconds=SETTLE_SECONDS)
    seconds = time.monotonic() - started
    print(f"With the background work done after {seconds:.0f} s in all: {requests / seconds:.0f} a second")
    found += _verify(trial.clients, trial.cluster) + _outages(trial.clients)
    if rate < TARGET_RATE:
        found.append(f"slow: under {TARGET_RATE} requests a second")
    if growth > MOST_MEMORY_GROWTH:
        found.append(f"memory: it grew by over {MOST_MEMORY_GROWTH:.0%}")
    return found


def backup(trial: Trial) -> list[str]:
    """One tenant stops before the backup, so that its results can be compared exactly. The rest write through it."""
    live, file = trial.cluster, trial.cluster.folder / "backup.zip"
    resting, busy = trial.clients[:USERS], trial.clients[USERS:]
    with traffic(trial.clients, live.urls):
        time.sleep(trial.seconds)
    found = checks.unsettled(resting, live.urls, seconds=SETTLE_SECONDS)
    with traffic(busy, live.urls):
        time.sleep(trial.seconds / 4)
        began = time.monotonic()
        live.servers[0].run("backup", file)
        ended = time.monotonic()
    during = sum(began < (write.acknowledged_at or 0) < ended for client in busy for write in client.writes)
    print(f"The backup took {ended - began:.1f} s, during which {during} writes were acknowledged")
    found += _outages(trial.clients) + ([] if during else ["idle: nothing was written during the backup"])
    for client in busy:
        client.tenant.latest_note = ""
        for write in client.acknowledged():
            if (write.acknowledged_at or 0) > began:
                write.acknowledged_at = None
    with cluster(port=trial.port and trial.port + 2, backup=file) as restored:
        compared = 0
        for client in resting:
            queries = [*(client.question() for _ in range(10)), *(write.marker for write in client.writes[:5])]
            found += checks.different_results(client, queries, original=live.urls[0], restored=restored.urls[0])
            compared += len(queries)
        print(f"Compared {compared} searches of the original and the restored installation")
        with traffic(trial.clients, restored.urls):
            time.sleep(trial.seconds / 4)
        return found + _verify(trial.clients, restored)


def fairness(trial: Trial) -> list[str]:
    """Every user of one tenant imports at once, which is as many imports as the workers have threads."""
    importers, others, urls = trial.clients[:USERS], trial.clients[USERS:], trial.cluster.urls
    imports = []
    for client in importers:
        lines = (
            json.dumps({"conversation": f"old-{number // 40}", "content": f"{client.question()} ({number})"})
            for number in range(IMPORTED_MESSAGES)
        )
        files = {"file": ("old.jsonl", "\n".join(lines).encode())}
        reply = httpx.post(
            f"{urls[0]}/api/v1/imports", files=files, headers=client.headers, timeout=60, trust_env=False
        )
        imports.append(f"/imports/{reply.raise_for_status().json()['id']}")
    found, waits, deadline = [], [], time.monotonic() + trial.seconds
    for client in itertools.takewhile(lambda _: time.monotonic() < deadline, itertools.cycle(others)):
        client.write(urls, "note")
        started = time.monotonic()
        found += checks.unsettled([client], urls, seconds=LONGEST_FAIR_WAIT_SECONDS)
        waits.append(time.monotonic() - started)
    states = [client.send(urls, "GET", path) for client, path in zip(importers, imports, strict=True)]
    print(
        f"{sum(state['counts']['messages'] for state in states)} of {USERS * IMPORTED_MESSAGES} messages were imported"
    )
    print(
        f"{len(waits)} notes of other tenants waited for their jobs: median {statistics.median(waits):.1f} s,", end=" "
    )
    print(f"longest {max(waits):.1f} s")
    if any(state["status"] != "running" for state in states):
        found.append(f"idle: the imports were not all running at the end: {[state['status'] for state in states]}")
    return found + checks.unfindable(others, urls)


SCENARIOS: dict[str, tuple[Callable[[Trial], list[str]], int]] = {
    "faults": (faults, 300),
    "steady": (steady, 300),
    "backup": (backup, 40),
    "fairness": (fairness, 60),
}


def _verify(clients: Sequence[Client], running: Cluster) -> list[str]:
    started = time.monotonic()
    found = checks.unsettled(clients, running.urls, seconds=SETTLE_SECONDS)
    print(f"Waited {time.monotonic() - started:.0f} s for pending to reach 0")
    found += checks.lost_or_doubled(clients, running.urls) + checks.unfindable(clients, running.urls)
    print(f"Read back and searched for {sum(len(client.acknowledged()) for client in clients)} acknowledged writes")
    return found


def _outages(clients: Sequence[Client]) -> list[str]:
    outcomes = sum((client.outcomes for client in clients), Counter[str]())
    return [f"outage: {outcomes[kind]} times {kind}" for kind in ("503", "no connection") if outcomes[kind]]


def _describe_traffic(clients: Sequence[Client], seconds: float) -> float:
    timings = [timing for client in clients for timing in client.timings]
    print(f"{len(timings)} requests in {seconds:.0f} s: {len(timings) / seconds:.0f} a second")
    print(f"Replies, with retries: {_listed(sum((client.outcomes for client in clients), Counter[str]()))}")
    for kind in MIX:
        if times := sorted(taken * 1000 for found, taken in timings if found == kind):
            median, p95 = times[len(times) // 2], times[int(len(times) * 0.95)]
            print(f"  {kind:7}{len(times):6}  median {median:.0f} ms, p95 {p95:.0f} ms, longest {times[-1]:.0f} ms")
    return len(timings) / seconds


def _listed(counts: Counter[str]) -> str:
    return ", ".join(f"{name}: {count}" for name, count in counts.most_common())


def _sleep_until(moment: float) -> None:
    time.sleep(max(0, moment - time.monotonic()))


def _try(name: str, *, seconds: float | None, port: int | None, logs: Path | None) -> list[str]:
    if name in STALLS:
        return STALLS[name]()
    scenario, usual_seconds = SCENARIOS[name]
    with cluster(port=port, logs=logs and logs / f"{name}.log") as running:
        code = f"from benchmarks.load.people import enrol; print(enrol(tenants={TENANTS}, users={USERS}))"
        clients = make_clients(running.shell(code), running.urls[0])
        found = scenario(Trial(running, clients, seconds or usual_seconds, port))
        secrets = [(running.servers[0].home / "secret_key").read_text(), *(client.key for client in clients)]
        found += checks.leaks(running.logs(), secrets=secrets)
    return found + [fault for client in clients for fault in client.faults]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    groups = {None: [*SCENARIOS, *STALLS], "stalls": [*STALLS]}
    parser.add_argument(
        "scenario", nargs="?", choices=[*SCENARIOS, "stalls", *STALLS], help="default: all, one after another"
    )
    parser.add_argument("--seconds", type=float, help="how long the load lasts")
    parser.add_argument("--port", type=int, help="the first of four ports in a row (default: any free ones)")
    parser.add_argument("--logs", type=Path, help="an existing folder to keep the servers' logs in")
    options, failed = parser.parse_args(), False
    for name in groups.get(options.scenario, [options.scenario]):
        print(f"== {name}", flush=True)
        try:
            found = _try(name, seconds=options.seconds, port=options.port, logs=options.logs)
        except Skipped as reason:
            print(f"Skipped: {reason}.", flush=True)
            continue
        for kind, group in itertools.groupby(sorted(found), key=lambda fault: fault.partition(":")[0]):
            examples = list(group)
            print(f"FAILED, {kind}, {len(examples)} times:", *examples[:5], sep="\n  ")
        print("Failed." if found else "Passed.", flush=True)
        failed |= bool(found)
    sys.exit(failed)


if __name__ == "__main__":
    main()
