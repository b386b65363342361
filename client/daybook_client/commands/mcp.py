import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

HELP = "Serve a Daybook server's MCP tools over stdio."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--directory", type=Path, help="the repository that the agent works in (default: this one)")
    parser.add_argument("--no-recording", action="store_true", help="leave out record_round, as when hooks record")


def run(args: Namespace) -> int:
    # The SDK takes a second to load, and `daybook --help` imports every command.
    from daybook_client.stdio.server import serve

    directory = args.directory or Path(os.environ.get("CLAUDE_PROJECT_DIR") or Path.cwd())
    serve(directory, recording=not args.no_recording)
    return 0
