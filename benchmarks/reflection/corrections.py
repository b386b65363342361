"""How well the rules tell restatements and corrections from unrelated statements, on model-labelled pairs.

It calls the rules alone, with no server and no extraction. `changes` measures the product.
"""

import argparse
import csv
from collections import Counter
from pathlib import Path

from memory.language.statements import corrects, read

DATA = Path(__file__).parents[1] / "data" / "corrections"


def read_pairs(file: Path) -> list[dict[str, str]]:
    with file.open(encoding="utf-8-sig", newline="") as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def judge(earlier: str, later: str) -> str:
    old, new = read(earlier), read(later)
    if set(new.twin_keys) & set(old.filed_under):
        return "same"
    # As in the product, a pair that the keys don't bring together is never compared.
    return "corrects" if set(new.rival_keys) & set(old.filed_under) and corrects(new, old) else "apart"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, default=sorted(DATA.glob("*.tsv")))
    parser.add_argument("--errors", action="store_true", help="print each pair that is judged wrongly")
    options = parser.parse_args()
    for file in options.files:
        counts: Counter[tuple[str, str, str]] = Counter()
        for pair in read_pairs(file):
            judged = judge(pair["earlier"], pair["later"])
            counts[pair["language"], pair["relation"], "all"] += 1
            counts[pair["language"], pair["relation"], judged] += 1
            if options.errors and judged != pair["relation"]:
                print(f"  {pair['relation']}, judged {judged}: {pair['earlier']} | {pair['later']}")
        for code in sorted({language for language, _relation, _judged in counts}):
            wrong = sum(counts[code, relation, "corrects"] for relation in ("apart", "same"))
            merged = sum(counts[code, relation, "same"] for relation in ("apart", "corrects"))
            print(
                f"{file.stem} {code}: corrections found {counts[code, 'corrects', 'corrects']}"
                f"/{counts[code, 'corrects', 'all']}, wrongly superseded {wrong}"
                f"/{counts[code, 'apart', 'all'] + counts[code, 'same', 'all']}, "
                f"restatements found {counts[code, 'same', 'same']}/{counts[code, 'same', 'all']}, "
                f"wrongly merged {merged}"
            )


if __name__ == "__main__":
    main()
