"""`daybook evidence`: exits with 0 on a match, 1 on none within the scope searched, and 2 on failure."""

import argparse
import json
import os
import sys
from typing import Any

from daybook_client import Daybook, DaybookError
from daybook_client.commands import evidence_files, evidence_output

HELP = "Find the original words that bear on a question, in Daybook or in files."

MATCH, NO_MATCH, FAILED = 0, 1, 2
_TIMEOUT_SECONDS = 600
_AS_GIVEN = (
    *("task", "profile", "space", "since", "until", "speaker", "role", "data_source", "project", "kinds"),
    *("max_candidates", "max_requests", "max_input_bytes", "threshold", "top", "run", "plan", "invert"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Exits with 0 on a match, 1 on none within the scope searched, and 2 on failure. "
        "If the question asks for an approval, only that approval is a match."
    )
    add = parser.add_argument
    add("question", help="what to find evidence on; with --task filter, the condition to meet")
    add("paths", nargs="*", metavar="FILE", help="judge these files in place of what is stored; - is standard input")
    add("--input", choices=["text", "jsonl"], help="how to read the files, or standard input when none is named")
    add("--task", choices=["search", "filter"], help="rank by use as evidence (default), or keep what meets it")
    add("--profile", help="memory (default)")
    add("--check", action="append", type=_pair, metavar="NAME=TEXT", help="also score each hit on this statement")
    add("--plan", action="store_true", help="say what it would take, and spend nothing")
    add("--run", metavar="ID", help="continue this run")

    add = parser.add_argument_group("scope").add_argument
    add("--space", help="an id or a slug")
    add("--project", help="an id, or SPACE/PATH")
    add("--kinds", "--kind", action="extend", type=lambda text: text.split(","), help="note, message, memory")
    add("--since", metavar="TIME", help="ISO 8601")
    add("--until", metavar="TIME", help="ISO 8601, included")
    add("--speaker")
    add("--role", choices=["user", "assistant", "tool", "system"])
    add("--data-source")
    add("--metadata", action="extend", type=_labels, metavar="KEY=VALUE", help="true, false and numbers are JSON")

    add = parser.add_argument_group("limits").add_argument
    add("--max-candidates", type=int, metavar="N", help="to judge in this round (48)")
    add("--max-requests", type=int, metavar="N", help="to the language model in this round (8)")
    add("--max-input-bytes", type=int, metavar="N", help="to the judge in this round (80000)")
    add("--threshold", type=float, metavar="SCORE", help="the lowest score of a match (0.5)")
    add("--top", type=int, metavar="N", help="show only the best N; the work is the same")
    add("-m", "--max-count", "--max-matches", type=int, metavar="N", help="stop after N matches")

    add = parser.add_argument_group("output").add_argument
    add("-v", "--invert-match", "--invert", dest="invert", action="store_true", help="select what does not match")
    add("-q", "--quiet", action="store_true", help="print nothing, and stop at the first match")
    add("-l", "--files-with-matches", action="store_true", help="print only the files, or ids, that match")
    add("--json", action="store_true", help="print the server's reply")


def run(args: argparse.Namespace) -> int:
    try:
        fields = _fields(args)
        # A repeat would be paid for as another round.
        with Daybook(timeout=_TIMEOUT_SECONDS, retries=0) as daybook:
            pack = daybook.evidence(args.question, **fields)
    except DaybookError as error:
        print(f"daybook evidence failed: {error}", file=sys.stderr)
        return FAILED
    status = _status(pack)
    if status == FAILED or not (args.quiet or args.json):
        print(evidence_output.remarks(pack), file=sys.stderr)
    if not args.quiet:
        _write(evidence_output.render(pack, as_json=args.json, names_only=args.files_with_matches))
    return status


def _fields(args: argparse.Namespace) -> dict[str, Any]:
    fields = {name: getattr(args, name) for name in _AS_GIVEN}
    fields["max_matches"] = 1 if args.quiet else args.max_count
    fields["checks"] = args.check and dict(args.check)
    fields["metadata"] = args.metadata and dict(args.metadata)
    if args.paths or args.input:
        fields["records"] = evidence_files.read_records(args.paths or ["-"], form=args.input)
    return {name: value for name, value in fields.items() if value is not None}


def _status(pack: dict[str, Any]) -> int:
    if pack["stop_reason"] == "error":
        return FAILED
    if pack["plan"] or (pack["hits"] and pack["confirmed"] is not False):
        return MATCH
    summary = pack["summary"]
    return FAILED if pack["stop_reason"] == "budget" and not summary["evaluated"] + summary["reused"] else NO_MATCH


def _write(text: str) -> None:
    """A traceback would exit with 1, which means that nothing matched."""
    encoding = sys.stdout.encoding or "utf-8"
    try:
        print(text.encode(encoding, "backslashreplace").decode(encoding), end="", flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _pair(text: str) -> tuple[str, str]:
    name, sign, value = text.partition("=")
    if not sign and name not in ("confirmation", "reversal"):
        raise argparse.ArgumentTypeError(f"{text!r} has no = between a name and its value")
    return name, value


def _labels(text: str) -> list[tuple[str, Any]]:
    """KEY=VALUE, or a JSON object."""
    if isinstance(labels := _json_or_text(text), dict):
        return list(labels.items())
    name, value = _pair(text)
    return [(name, _json_or_text(value))]


def _json_or_text(text: str) -> Any:
    try:
        return json.loads(text, parse_constant=str)
    except ValueError:
        return text
