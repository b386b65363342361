"""Measures POST /context against POST /recall, in an application with many managed users, while jobs run.

python -m benchmarks.context.managed_users

All the users exist, with their spaces; some have a conversation, and the questions go to those in turn. Between the
timed calls new rounds are recorded and ended, so the worker always has something to embed, summarise and reflect on.
"""

import argparse
import itertools
import os
import random
import statistics
import time

import django
import httpx

from benchmarks.harness import serve, wait_until_settled

THINGS = ["teapot", "invoice", "parcel", "subscription", "voucher", "refund", "sample box", "gift card"]
CITIES = ["Berlin", "Lyon", "Osaka", "Shanghai", "Porto", "Leeds"]
SAID = [
    "My {thing} was sent to {city}, and order {number} still hasn't arrived.",
    "I prefer short answers about my {thing}.",
    "I need the {thing} in {city} by next Friday.",
    "We decided to move the {thing} to our {city} office.",
    "I work as a buyer for a café in {city}.",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--users", type=int, default=50_000)
    parser.add_argument("--active", type=int, default=30, help="users who have a conversation")
    parser.add_argument("--rounds", type=int, default=20, help="in each conversation, to begin with")
    parser.add_argument("--turns", type=int, default=300)
    parser.add_argument("--port", type=int)
    options = parser.parse_args()
    chance = random.Random(0)
    with serve(port=options.port) as server:
        os.environ.update(server.env)
        django.setup()
        client_for = server.add_application()
        add_users(options.users)

        clients = [client_for(f"customer-{number}") for number in chance.sample(range(options.users), options.active)]
        for client in clients:
            record(client, chance, rounds=options.rounds)
        for client in clients:
            wait_until_settled(client)
        times = measure(clients, chance, turns=options.turns)
        print(f"{options.users:,} managed users, {options.active} of them with a conversation; {options.turns} turns")
    for name, taken in times.items():
        median, p95 = statistics.median(taken), statistics.quantiles(taken, n=20)[-1]
        ratio = median / statistics.median(times["recall"])
        print(f"{name}: median {median:.1f} ms, p95 {p95:.1f} ms, {ratio:.2f} times recall")


def add_users(count: int) -> None:
    from django.db import connection

    from memory.identity.models import PERSONAL_SLUG, Application, Membership, Role, Space, User

    application = Application.objects.get()
    owned = {"tenant_id": application.tenant_id, "application_id": application.id}
    spaces = [Space(**owned, kind=Space.Kind.PERSONAL, slug=PERSONAL_SLUG, name="Personal") for _user in range(count)]
    users = [User(**owned, external_id=f"customer-{n}", personal_space=space) for n, space in enumerate(spaces)]
    Space.objects.bulk_create(spaces, batch_size=2000)
    User.objects.bulk_create(users, batch_size=2000)
    memberships = (Membership(user=user, space=user.personal_space, role=Role.OWNER) for user in users)
    Membership.objects.bulk_create(memberships, batch_size=2000)
    with connection.cursor() as cursor:
        cursor.execute("ANALYZE")


def record(client: httpx.Client, chance: random.Random, *, rounds: int) -> None:
    for _round in range(rounds):
        facts = {"thing": chance.choice(THINGS), "city": chance.choice(CITIES), "number": chance.randrange(10_000)}
        reply = "Noted: I have opened case {number} about the {thing}, and our team in {city} will write to you."
        said = (("user", chance.choice(SAID)), ("assistant", reply))
        messages = [{"role": role, "content": text.format(**facts)} for role, text in said]
        client.post("/rounds", json={"data_source": "shop", "messages": messages}).raise_for_status()
    client.post("/conversations/end", json={"data_source": "shop"}).raise_for_status()


def measure(clients: list[httpx.Client], chance: random.Random, *, turns: int) -> dict[str, list[float]]:
    calls = {
        "recall": ("/recall", {}),
        "context": ("/context", {}),
        "context with timeout_ms": ("/context", {"timeout_ms": 5000}),
    }
    times: dict[str, list[float]] = {name: [] for name in calls}
    for client in itertools.islice(itertools.cycle(clients), turns):
        query = f"What happened to my {chance.choice(THINGS)} in {chance.choice(CITIES)}?"
        # In a random order, since the first call after a write also refreshes the user's index.
        for name in chance.sample(list(calls), len(calls)):
            path, extra = calls[name]
            started = time.perf_counter()
            reply = client.post(path, json={"query": query, "data_source": "shop", **extra}).raise_for_status().json()
            times[name].append((time.perf_counter() - started) * 1000)
            if not reply["items"] or reply.get("missing"):
                raise RuntimeError(f"{name} gave an incomplete answer: {reply}")
        record(client, chance, rounds=1)
    return times


if __name__ == "__main__":
    main()
