from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Tool:
    name: str
    method: str
    route: str
    effect: Literal["reads", "adds", "replaces"]
    description: str


_TOOLS = [
    Tool(
        "start_session", "post", "sessions/start", "reads",
        "Call this first in a conversation. Its `text` is what the user curated for you: pinned notes, what is coming, "
        "their profile and memories. Name the `project` (from list_projects, or space-slug/path) when you work on one. "
        "Items with `loaded: false` didn't fit the budget; read them with read_note if they matter. `left_out` counts "
        "what the text lacks: list_signals and recall have the rest.",
    ),
    Tool(
        "recall", "post", "recall", "reads",
        "Get dated, attributed excerpts that bear on a question, packed into `max_tokens`. Use it when something said, "
        "decided or written earlier could change your answer. Empty `text` means that nothing relevant is stored, "
        "unless `degraded` is true. What is `doubted` comes with later words that may have changed it: judge by both. "
        "`as_of` gives what was believed on a past day.",
    ),
    Tool(
        "search", "post", "search", "reads",
        "List the notes, messages and memories that match a query, best first, with their ids. Unlike recall it also "
        "finds what is muted or superseded. Search before you write, so that nothing is stored twice.",
    ),
    Tool(
        "evidence", "post", "evidence", "reads",
        "Find the original words behind a claim, such as whether someone approved something and whether they took it "
        "back. Each hit has an exact excerpt, its speaker and time, the `proposal` that it answers, and `later` "
        "passages that may contradict it. `confirmed` says whether the user said yes to that very thing. "
        "`plan: true` shows the cost and spends nothing. No score is an authorisation.",
    ),
    Tool(
        "remember", "post", "memories", "adds",
        "Store one lasting statement: a fact, preference, decision, commitment, lesson, milestone or event. Write a "
        "sentence that stands alone, in the user's language. Saying it again strengthens it, and a correction "
        "supersedes the old one. An event is something that happened: store each occasion, with `happened_on` and any "
        "`amount`. Don't store guesses, one-off requests or secrets.",
    ),
    Tool(
        "forget", "delete", "memories/<uuid:memory_id>", "replaces",
        "Move a memory to the trash, when the user says that it is wrong or unwanted. A person can restore it.",
    ),
    Tool(
        "record_round", "post", "rounds", "adds",
        "Record one exchange of this conversation, verbatim, so that it can be recalled and learned from. Keep "
        "`data_source` and `conversation` the same throughout. Skip it if your host records rounds already.",
    ),
    Tool(
        "list_notes", "get", "notes", "reads",
        "List notes by space, tag or path. To find one by what it says, use search.",
    ),
    Tool(
        "read_note", "get", "notes/<uuid:note_id>", "reads",
        "Read a whole note, with its tags and `version`.",
    ),
    Tool(
        "write_note", "post", "notes", "adds",
        "Create a Markdown note, for knowledge too long for one sentence. It never overwrites another. A path under a "
        "project's folder files it with that project; the tag `always-load`, given in `tags`, pins it to every "
        "session, so use that only when asked. Credentials in the text are masked.",
    ),
    Tool(
        "edit_note", "post", "notes/<uuid:note_id>/edit", "replaces",
        "Change part of a note: append, prepend, replace_section (name the heading in `section`) or find_replace "
        "(`find` must occur exactly once). Every earlier version is kept.",
    ),
    Tool(
        "update_note", "patch", "notes/<uuid:note_id>", "replaces",
        "Replace a note's title, path, tags or whole body. Pass the `version` that you read, so that you never "
        "overwrite someone's newer edit; in a shared space a body without it is refused.",
    ),
    Tool(
        "list_signals", "get", "signals", "reads",
        "List what is coming for the user: deadlines, follow-ups, reminders, risks and opportunities, with due dates.",
    ),
    Tool(
        "complete_signal", "post", "signals/<uuid:signal_id>/done", "adds",
        "Mark a signal as done, when the user says that it is.",
    ),
    Tool(
        "snooze_signal", "post", "signals/<uuid:signal_id>/snooze", "adds",
        "Keep a signal out of sessions until later, when the user doesn't want to hear of it yet.",
    ),
    Tool(
        "dismiss_signal", "post", "signals/<uuid:signal_id>/dismiss", "replaces",
        "Dismiss a signal for good, when the user says that it doesn't matter. It never comes back.",
    ),
    Tool(
        "list_projects", "get", "projects", "reads",
        "List the projects that you can name in start_session, recall and remember.",
    ),
]  # fmt: skip

TOOLS = {tool.name: tool for tool in _TOOLS}
