"""Answers one of Claude Code's hook events. What must last is on disk before the server is asked anything."""

import os
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from daybook_client import repository, servers
from daybook_client.clients import Daybook
from daybook_client.errors import DaybookError
from daybook_client.hooks import handing, sending, turns
from daybook_client.hooks.handing import Handout

WAIT_SECONDS = 3.0
PERSONS_SOURCES = ("user", "sdk")  # Other prompts are a machine's: wake-ups, and notices of finished tasks.

Event = dict[str, Any]


def answer(event: Event) -> dict[str, Any]:
    name, session_id = event["hook_event_name"], event["session_id"]
    if event.get("agent_id"):  # A subagent's prompts aren't the user's words.
        return {}
    try:
        directory = Path(os.environ.get("CLAUDE_PROJECT_DIR") or event.get("cwd") or Path.cwd())
        server, tied = servers.choose(directory=directory), repository.find(directory)
    except DaybookError as error:
        return _output(name, Handout(warning=f"Daybook is off in this session. {error}"))
    project = servers.project_on(server, tied)
    if tied.record:
        _record(event, server.url, project)
    handout = _exchange(server, lambda daybook: _fetch(daybook, event, project))
    if tied.record and handout.receipt:
        turns.cite(server.url, session_id, handout.receipt, for_every_turn=name == "SessionStart")
    if tied.record and name == "SessionStart" and (refusals := sending.tell_refusals(server.url)):
        handout = replace(handout, warning=f"{handout.warning} {refusals}".strip())
    return _output(name, handout)


def _record(event: Event, url: str, project: str | None) -> None:
    """Only the prompt and the final reply, so never what Daybook or a tool supplied."""
    session_id = event["session_id"]
    match event["hook_event_name"]:
        case "SessionStart":
            turns.end_abandoned(url)
        case "UserPromptSubmit":
            role = "user" if _is_persons(event) else "system"
            turns.add_prompt(
                url, session_id, project, text=event["prompt"], role=role, prompt_id=event.get("prompt_id")
            )
        case "Stop":
            turns.add_reply(url, session_id, project, text=event.get("last_assistant_message") or "")
        case "SessionEnd":
            turns.end(url, session_id)


def _fetch(daybook: Daybook, event: Event, project: str | None) -> Handout:
    match event["hook_event_name"]:
        case "SessionStart":
            return handing.session_context(daybook, project)
        case "UserPromptSubmit" if _is_persons(event) and (prompt := turns.storable(event["prompt"]).strip()):
            return handing.recollection(daybook, prompt)
    return Handout()


def _exchange(server: servers.Server, fetch: Callable[[Daybook], Handout]) -> Handout:
    """Fetches while it sends what is spooled. One deadline covers it all, name lookups and slow replies too."""
    handouts = [Handout(warning=f"Daybook at {server.url} didn't answer in time, so no memory was loaded.")]
    daybook = Daybook(server.url, server.key, timeout=WAIT_SECONDS, retries=0)

    def load() -> None:
        try:
            handouts.append(fetch(daybook))
        except DaybookError as error:
            handouts.append(Handout(warning=f"No memory was loaded from Daybook. {error}"))

    def send() -> None:
        try:
            sending.send_waiting(daybook)
        except DaybookError as error:
            print(f"Turns are kept, to be sent later. {error}", file=sys.stderr)

    deadline = time.monotonic() + WAIT_SECONDS
    threads = [threading.Thread(target=work, daemon=True) for work in (load, send)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(deadline - time.monotonic())
    if not any(thread.is_alive() for thread in threads):
        daybook.close()
    return handouts[-1]


def _output(name: str, handout: Handout) -> dict[str, Any]:
    output: dict[str, Any] = {}
    if handout.text:
        output["hookSpecificOutput"] = {"hookEventName": name, "additionalContext": handout.text}
    if handout.warning and name == "SessionStart":  # Once, rather than at every prompt.
        output["systemMessage"] = handout.warning
    return output


def _is_persons(event: Event) -> bool:
    return event.get("source", "user") in PERSONS_SOURCES
