import json
import sys
import traceback
from argparse import ArgumentParser, Namespace

from daybook_client.hooks import claude_code

HELP = "Answer a hook event given on standard input. `daybook connect` sets this up."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("tool", choices=["claude-code"])


def run(args: Namespace) -> int:
    try:
        if output := claude_code.answer(json.loads(sys.stdin.buffer.read())):
            print(json.dumps(output), flush=True)
    except Exception as error:  # Any other exit status would interrupt the agent, and 2 would drop the prompt.
        # The host logs this, and an error's message or arguments may hold the prompt.
        where = traceback.extract_tb(error.__traceback__)[-1]
        print(f"Daybook's hook failed: {type(error).__name__} at {where.filename}:{where.lineno}", file=sys.stderr)
    return 0
