"""The `daybook` command of the client package. The server's own hands these commands over to it."""

import argparse
import pkgutil
import sys
from importlib import import_module
from importlib.metadata import entry_points

from daybook_client import commands
from daybook_client.errors import DaybookError

FAILED = 2


def names() -> list[str]:
    """A module with an underscore in its name is a part of a command."""
    return sorted(module.name for module in pkgutil.iter_modules(commands.__path__) if "_" not in module.name)


def summaries() -> dict[str, str]:
    return {name: import_module(f"{commands.__name__}.{name}").HELP for name in names()}


def run(name: str, arguments: list[str]) -> int:
    command = import_module(f"{commands.__name__}.{name}")
    parser = argparse.ArgumentParser(prog=f"daybook {name}", description=command.HELP)
    command.add_arguments(parser)
    try:
        return int(command.run(parser.parse_intermixed_args(arguments)))
    except DaybookError as error:
        print(error, file=sys.stderr)
        return FAILED


def main() -> None:
    name = sys.argv[1] if sys.argv[1:] else "--help"
    if name in names():
        sys.exit(run(name, sys.argv[2:]))
    # Where both packages are installed, the one installed last owns the script.
    for script in entry_points(group="console_scripts", name="daybook"):
        if script.module != __name__:
            sys.exit(script.load()())
    listing = "".join(f"\n  {command:<12}{summary}" for command, summary in summaries().items())
    print(f"Usage: daybook COMMAND [OPTIONS]\n\nCommands:{listing}\n\nThe server's own commands come with the server.")
    sys.exit(0 if name in ("help", "--help", "-h") else FAILED)
