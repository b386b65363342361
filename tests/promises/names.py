"""The commands, flags, settings, MCP tools and Python names that outside programs rely on, as sorted lines.

A line is a name after the name of what it belongs to, and ends in `!` if a caller must give it.
Only what the manual shows is promised.
"""

import inspect
import re
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path

from django.core.management import get_commands, load_command_class

import daybook_client
from config.mcp.tools import TOOLS
from daybook_client import cli
from daybook_client.adapters.anthropic import AsyncDaybookMemoryTool, DaybookMemoryTool
from daybook_client.adapters.langgraph import DaybookStore
from daybook_client.adapters.openai_agents import DaybookSession

RELEASED = Path(__file__).with_name("names.txt")
ROOT = Path(__file__).resolve().parents[2]
ADAPTERS = (AsyncDaybookMemoryTool, DaybookMemoryTool, DaybookSession, DaybookStore)


def current():
    return documented(existing(), manual())


def existing():
    lines = [*_commands(), *(f"setting {name}" for name in settings()), *(f"tool {name}" for name in TOOLS), *_python()]
    return sorted(set(lines))


def manual():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    return [page.read_text() for page in pages if page.stem not in ("architecture", "contributing")]


def documented(lines, pages):
    """Keeps the lines whose every name the pages show as code. An argument that must be given goes with its owner."""
    anywhere = _code_words(pages) | {"hook"}  # `daybook connect` writes that command into people's settings.
    # Each field of an evidence request is also a flag.
    fields = _code_words(page for page in pages if "daybook evidence" in page)
    anywhere |= {f"--{field.replace('_', '-')}" for field in fields}
    in_python = _code_words(page for page in pages if "daybook_client" in page)

    def is_shown(line):
        owner, *names = (line.rpartition(" ")[0] if line.endswith("!") else line).split()
        path = set(owner.split(".")) - {"__init__"} if owner.startswith("daybook_client") else set()
        return path <= in_python and {re.sub(r"#\d+:?|\*+", "", name) for name in names} - {""} <= anywhere

    return [line for line in lines if is_shown(line)]


def breaks(released, current):
    old, new = ({line.removesuffix("!") for line in lines} for lines in (released, current))
    yield from (f"{name} is gone" for name in sorted(old - new))
    for line in current:
        if line.endswith("!") and line not in released and line.rpartition(" ")[0] in old:
            yield f"{line[:-1]} is newly required"


def settings():
    sources = [*ROOT.glob("config/settings/*.py"), *ROOT.glob("client/daybook_client/**/*.py")]
    return {
        name
        for file in sources
        for name in re.findall(r'"(DAYBOOK_\w+|DATABASE_URL|CELERY_BROKER_URL)"', file.read_text())
    }


def _code_words(pages):
    code = (text for page in pages for _ticks, text in re.findall(r"(`+)(.+?)\1", page, re.DOTALL))
    return set(re.findall(r"[\w-]+", " ".join(code)))


def _commands():
    adders = {name: import_module(f"daybook_client.commands.{name}") for name in cli.names()}
    adders |= {name: load_command_class(app, name) for name, app in get_commands().items() if app == "config"}
    for name, command in adders.items():
        command.add_arguments(parser := ArgumentParser(add_help=False))
        yield from _arguments(f"daybook {name}", parser)


def _arguments(command, parser):
    yield command
    positionals = parser._get_positional_actions()
    for action in parser._actions:
        is_required = action.required and action.nargs != "*"  # Python 3.11 calls a list that may be empty required.
        for name in action.option_strings or [f"#{positionals.index(action) + 1}"]:
            yield f"{command} {name}{'!' * is_required}"
            for choice in action.choices or ():
                if isinstance(action.choices, dict):
                    yield from _arguments(f"{command} {choice}", action.choices[choice])
                else:
                    yield f"{command} {name} {choice}"


def _python():
    classes = {f"daybook_client.{name}": getattr(daybook_client, name) for name in daybook_client.__all__}
    classes |= {f"{adapter.__module__}.{adapter.__name__}": adapter for adapter in ADAPTERS}
    for path, found in classes.items():
        yield path
        if issubclass(found, Exception):  # Callers catch these, and never make one.
            continue
        for name, member in inspect.getmembers(found, inspect.isfunction):
            if member.__module__.startswith("daybook_client") and (name == "__init__" or not name.startswith("_")):
                yield from _parameters(f"{path}.{name}", member)


def _parameters(path, function):
    yield path
    _self, *parameters = inspect.signature(function).parameters.values()
    for place, parameter in enumerate(parameters, 1):
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            yield f"{path} {'*' if parameter.kind == parameter.VAR_POSITIONAL else '**'}"
        else:
            position = "" if parameter.kind == parameter.KEYWORD_ONLY else f"#{place}:"
            yield f"{path} {position}{parameter.name}{'!' * (parameter.default is parameter.empty)}"
