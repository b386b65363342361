"""What the docs show and the tests can't run, each with its reason."""

# Blocks, by page and a piece of their text. Python is still compiled.
BLOCKS = {
    ("docs/contributing.md", "def rename_note"): "The outline of a service, with no imports.",
}

# Programs, of which `checks.py` looks at the arguments instead. Any other but those of `shell.py` fails the test.
PROGRAMS = {
    "daybook": "The server's commands need its data folder and stores. The client's are run.",
    "make": "It installs, serves, or runs these tests.",
    "python": "Benchmarks take minutes, and data that isn't in the repository.",
    "pip": "It installs from the network.",
    "pipx": "It installs from the network.",
    "uv": "It installs from the network.",
}

# Languages that show data, and not something to run.
DATA = {"json", "markdown", "text", "toml", "xml", "yaml", "csv", "mermaid"}
