import tomllib
from datetime import timedelta
from importlib.resources import files

from django.utils import timezone

from config.demo.workspace import Workspace
from memory.conversations.recording import record_round


def populate(workspace: Workspace) -> None:
    conversations = tomllib.loads(files("config.demo").joinpath("conversations.toml").read_text("utf-8"))[
        "conversation"
    ]
    for conversation in conversations:
        started = timezone.now() - timedelta(days=conversation["days_ago"], hours=2)
        for number, exchange in enumerate(conversation["rounds"]):
            record_round(
                workspace.owner,
                data_source=conversation["data_source"],
                conversation=conversation.get("name"),
                project=workspace.project.id if conversation.get("in_project") else None,
                at=started + timedelta(minutes=4 * number),
                outcome=exchange.get("outcome", "success"),
                messages=_messages(exchange),
            )


def _messages(exchange: dict[str, str]) -> list[dict[str, object]]:
    messages: list[dict[str, object]] = [{"role": "user", "content": exchange["user"]}]
    if "sql" in exchange:
        call = {"id": "call_1", "function": {"name": "run_sql", "arguments": {"sql": exchange["sql"]}}}
        messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": "call_1", "content": exchange["result"]})
    return [*messages, {"role": "assistant", "content": exchange["assistant"]}]
