"""Checks a command line that isn't run against what it names."""

import re
from importlib.util import find_spec
from pathlib import Path

from django.core.management import get_commands, load_command_class

from contexts.connect.download import FILE_NAME

ROOT = Path(__file__).resolve().parents[2]


def check(program, *arguments):
    match program, *arguments:
        case "daybook", "--help" | "--version":
            pass
        case "daybook", name, *rest:
            assert name in get_commands(), f"There is no command `daybook {name}`."
            load_command_class(get_commands()[name], name).create_parser("daybook", name).parse_args(rest)
        case "make", *words:
            targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
            assert {word for word in words if "=" not in word} <= set(targets)
        case "python", "-m", module, *rest:
            source = Path(find_spec(module).origin).read_text()
            assert not [word for word in rest if word.startswith("--") and f'"{word.partition("=")[0]}"' not in source]
        case ("pip" | "pipx", "install", source) | ("uv", "tool" | "pip", "install", source):
            # The packages aren't on PyPI, where anyone could take their names.
            is_folder = source.startswith((".", "/")) and (ROOT / source.partition("[")[0] / "pyproject.toml").is_file()
            assert is_folder or source.endswith(f"/{FILE_NAME}")
        case _:
            raise AssertionError(f"Nothing checks `{program} {' '.join(arguments)}`.")
