"""Gives a tool call the repository's project.

To search, recall and evidence a project is a filter, which would hide every note outside its folder. They get none.
"""

from typing import Any

FILLED = ("start_session", "record_round", "remember")


def fill(tool: str, arguments: dict[str, Any], project: str | None) -> dict[str, Any]:
    if arguments.get("project") == "":
        return arguments | {"project": None}
    if tool not in FILLED or not project or arguments.get("project"):
        return arguments
    # A preference holds wherever its owner works, and another space may not contain this project.
    if tool == "remember" and (arguments.get("kind") == "preference" or arguments.get("space")):
        return arguments
    return arguments | {"project": project}


def explain(tool: dict[str, Any], project: str | None) -> dict[str, Any]:
    """The tool, with a description that says what `fill` does to it."""
    if tool["name"] not in FILLED or not project:
        return tool
    note = 'Left out, `project` is that of this repository. Pass "" for what belongs to no project.'
    return tool | {"description": f"{tool['description']} {note}"}
