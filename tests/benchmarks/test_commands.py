"""Benchmarks take too long to run here, so these tests see only that a change to the product left them importable."""

import ast
import pkgutil
import runpy
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): path.read_text("utf-8")
    for path in sorted(ROOT.glob("benchmarks/**/*.py"))
}
# PyTorch is installed only for training.
COMMANDS = [name for name, source in SOURCES.items() if '"__main__"' in source and "import torch" not in source]


@pytest.mark.filterwarnings("ignore:.*found in sys.modules:RuntimeWarning")
@pytest.mark.parametrize("name", COMMANDS)
def test_a_benchmark_shows_its_help(name, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [name, "--help"])
    with pytest.raises(SystemExit) as stopped:
        runpy.run_module(name, run_name="__main__")
    assert stopped.value.code == 0
    assert capsys.readouterr().out.startswith("usage:")


def test_every_name_that_a_benchmark_imports_exists():
    """Many are imported inside a function, once Django is set up, where `--help` never reaches."""
    names = {
        f"{node.module}.{alias.name}"
        for source in SOURCES.values()
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.ImportFrom) and "torch" not in node.module
        for alias in node.names
    }
    assert "benchmarks.harness.serve" in names
    for name in sorted(names):
        pkgutil.resolve_name(name)
