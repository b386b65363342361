"""A sample of the benchmark of what lasts, through a real server, so that no later change undoes it quietly."""

from benchmarks.harness import wait_until_settled
from benchmarks.knowledge import names, users
from benchmarks.knowledge.__main__ import DATA
from benchmarks.reflection.outcomes import Tally

# These leave room for a sample this small, and for processors that round differently.
FLOORS = {
    "All that it needs, nothing stale": 0.7,
    "Never mentioned: given nothing": 0.65,
    "Links: precision": 0.7,
    "Links: recall": 0.7,
}


def test_a_sample_keeps_its_figures(server):
    client_for, tally, folder = server.add_application(), Tally(), DATA.with_name("development")
    people = {folder / name: client_for(name) for name in ("en-1.txt", "zh-1.txt")}
    for path, client in people.items():
        users.replay(client, path)
    for job in ("reflect", "cleanup"):
        server.run("run", job)
    for path, client in people.items():
        wait_until_settled(client)
        users.ask(client, path, tally)
    names.measure(client_for, folder / "names.txt", tally)
    assert {name: tally.share(name) for name, floor in FLOORS.items() if tally.share(name) < floor} == {}
