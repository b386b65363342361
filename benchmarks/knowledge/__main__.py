"""Measures what Daybook can answer once its rounds are gone, over HTTP and on default settings.

python -m benchmarks.knowledge [PATH ...]

A path is a file or a folder of simulated users, of cases for names, or of Memora's personas. By default it is
benchmarks/data/knowledge/fresh. The SOURCES.md beside that gives the formats.
"""

import argparse
from pathlib import Path

from benchmarks.harness import serve, wait_until_settled
from benchmarks.knowledge import memora, names, users
from benchmarks.reflection.changes import report
from benchmarks.reflection.outcomes import Tally

DATA = Path(__file__).parents[1] / "data" / "knowledge" / "fresh"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path, default=[DATA])
    parser.add_argument("--errors", action="store_true", help="print each case that goes wrong")
    parser.add_argument("--port", type=int)
    options = parser.parse_args()
    files = [file for path in options.paths for file in (sorted(path.iterdir()) if path.is_dir() else [path])]
    with serve(port=options.port) as server:
        client_for, tally = server.add_application(), Tally()
        people = {file: client_for(str(file)) for file in files if file.match("??-*.txt")}
        weeks = [memora.Week(client_for(file.name), file) for file in files if file.match("*.messages.jsonl")]
        for file, client in people.items():
            users.replay(client, file)
        for week in weeks:
            week.record()
        for job in ("reflect", "cleanup", "lifecycle", "dream"):
            server.run("run", job)
        for file, client in people.items():
            wait_until_settled(client)
            users.ask(client, file, tally)
        for file in (each for each in files if each.name == "names.txt"):
            names.measure(client_for, file, tally)
        if tally.outcomes:
            report("Simulated users and names", tally, errors=options.errors)
        if weeks:
            for week in weeks:
                week.read_learned()
            memora.report_size(weeks)
            memora.report_evidence("with its rounds", weeks, errors=options.errors)
            for week in weeks:
                week.client.delete("/chat/sessions").raise_for_status()
            memora.report_evidence("with every round deleted", weeks, errors=options.errors)


if __name__ == "__main__":
    main()
