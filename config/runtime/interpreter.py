"""This module runs this copy of Daybook in another Python process, whatever the working directory holds."""

import os
import sys
from pathlib import Path

_SOURCE_ROOT = Path(__file__).resolve().parents[2]


def python_module(name: str) -> list[str]:
    # -P: our package names are common, and a `config` in the working directory must not shadow ours.
    return [sys.executable, "-P", "-m", name]


def child_environment() -> dict[str, str]:
    if not (_SOURCE_ROOT / "manage.py").exists():
        return dict(os.environ)
    search_path = [str(_SOURCE_ROOT), os.environ.get("PYTHONPATH", "")]  # A checkout need not be installed.
    return {**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, search_path))}
