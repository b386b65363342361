"""How often the date resolver is right, silent and wrong, and how fast it is.

python -m benchmarks.dates FOLDER, where the folder holds en.jsonl, zh.jsonl and ja.jsonl. Each line has `text`,
`said_at` and `dates`, the acceptable days. A case is right only when every day found is acceptable.
"""

import argparse
import json
import time
from collections import Counter
from datetime import datetime
from pathlib import Path

from memory.language.dates import find_dates

MIN_RIGHT = 0.90
MAX_WRONG = 0.03


def measure(path: Path, *, show_misses: bool) -> bool:
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8-sig").splitlines() if line.strip()]
    outcomes: Counter[str] = Counter()
    for case in cases:
        found = {day.date.isoformat() for day in find_dates(case["text"], datetime.fromisoformat(case["said_at"]))}
        outcome = "silent" if not found else "right" if found <= set(case["dates"]) else "wrong"
        outcomes[outcome] += 1
        if show_misses and outcome != "right":
            print(f"  {outcome}: {case['text']} ({case['said_at']}) gave {sorted(found)}, not {case['dates']}")
    # Timed on a second pass, so that compiling the rules isn't counted.
    started = time.process_time()
    for case in cases:
        find_dates(case["text"], datetime.fromisoformat(case["said_at"]))
    microseconds = (time.process_time() - started) / len(cases) * 1e6
    shares = {outcome: outcomes[outcome] / len(cases) for outcome in ("right", "silent", "wrong")}
    figures = ", ".join(f"{outcome} {outcomes[outcome]} ({share:.1%})" for outcome, share in shares.items())
    print(f"{path.stem}: {len(cases)} cases, {figures}, {microseconds:.0f} µs of CPU each")
    return shares["right"] >= MIN_RIGHT and shares["wrong"] <= MAX_WRONG


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--misses", action="store_true", help="print each case that isn't right")
    options = parser.parse_args()
    met = [measure(options.folder / f"{code}.jsonl", show_misses=options.misses) for code in ("en", "zh", "ja")]
    raise SystemExit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
