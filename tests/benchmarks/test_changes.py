"""A sample of the benchmark of changes, through a real server, so that no later change undoes it quietly."""

import random

from benchmarks.reflection import changes
from benchmarks.reflection.memora import read

# These leave room for a sample this small, and for processors that round differently.
FLOORS = {
    "Changes ended": 0.6,
    "Changes ended or doubted": 0.75,
    "Tasks closed": 0.65,
    "Short answers learned": 0.75,
    "One fact changed, the rest kept": 0.55,
}
CEILINGS = {"Look-alikes ended": 0.1, "Look-alikes doubted": 0.3, "Tasks wrongly closed": 0.2, "Junk from answers": 0.2}


def test_a_seeded_sample_keeps_its_figures(server):
    cases = random.Random(0).sample(read(changes.DATA / "development.jsonl"), 130)
    tally = changes.measure(server.add_application(), cases)
    assert {name: tally.share(name) for name, floor in FLOORS.items() if tally.share(name) < floor} == {}
    assert {name: tally.share(name) for name, ceiling in CEILINGS.items() if tally.share(name) > ceiling} == {}
