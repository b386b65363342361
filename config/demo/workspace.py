import io
import json
import secrets
import tomllib
from dataclasses import dataclass
from datetime import timedelta
from importlib.resources import files

from django.db import transaction
from django.utils import timezone

from config.demo import samples
from contexts.curation import pins, sets
from contexts.recall.services import recall
from contexts.receipts.models import Receipt
from contexts.sessions.services import start_session
from contexts.turns.services import get_context
from memory.ai.llm import gateway
from memory.conversations.models import Round
from memory.conversations.recording import record_round
from memory.core.errors import Conflict
from memory.identity import bootstrap
from memory.identity.access import Actor
from memory.identity.bootstrap import Credentials
from memory.identity.models import Project, Role, Space, Tenant
from memory.identity.spaces import members, projects
from memory.identity.spaces import services as spaces
from memory.jobs import runner
from memory.jobs.definitions import Run, jobs
from memory.memories import sharing
from memory.memories.models import Memory
from memory.memories.services import create_memory
from memory.notes.services import create_note, edit_note, list_notes
from memory.transfer.imports.progress import JOB
from memory.transfer.imports.services import start_import
from reflection.dream import running
from reflection.dream.services import start_dream
from reflection.learning.reflecting import reflect_on
from reflection.lifecycle import ageing
from reflection.lifecycle.models import StageCount
from reflection.rules.services import set_learning_rule
from reflection.signals.services import create_signal, today

TENANT = "demo"
CHART_DAYS = 21


@dataclass(frozen=True)
class Workspace:
    """The demo is a fictional tea shop, whose team is rebuilding its checkout and opening in Japan and China."""

    owner: Actor
    teammate: Actor
    team_space: Space
    project: Project


@transaction.atomic
def create_workspace() -> Credentials:
    """The demo gets a tenant of its own, so that it never mixes with real data."""
    if Tenant.objects.filter(slug=TENANT).exists():
        raise Conflict('The demo is already there. For a new password, run "daybook user password demo".')
    credentials = bootstrap.add_user_with_key("demo", tenant=TENANT)
    owner = bootstrap.act_as("demo")
    teammate = Actor(bootstrap.add_user("demo-teammate", tenant=TENANT, password=secrets.token_urlsafe()))
    glossary = {"revenue": ["sales", "营收", "销售额", "売上"]}
    team_space = spaces.create_space(owner, name="Tea shop", slug="tea-shop", glossary=glossary)
    members.add_member(owner, space=team_space.id, username="demo-teammate", role=Role.WRITER)
    project = projects.create_project(owner, space=team_space.id, path="checkout", name="New checkout")
    workspace = Workspace(owner, teammate, team_space, project)
    _add_notes(workspace)
    _add_conversations(workspace)
    _add_import(workspace)
    _add_memories(workspace)
    _add_dream(workspace)
    _add_stage_counts(workspace)
    _add_signals(workspace)
    _add_contexts(workspace)
    return credentials


def _add_notes(workspace: Workspace) -> None:
    for path, (tags, body) in samples.PERSONAL_NOTES.items():
        create_note(workspace.owner, path=path, tags=tags, body=body)
    brief, *_others = [
        create_note(workspace.owner, space=workspace.team_space.id, path=path, tags=tags, body=body)
        for path, (tags, body) in samples.SHARED_NOTES.items()
    ]
    status = "Design is approved. The address form is being built."
    edit_note(workspace.teammate, note_id=brief.id, op="replace_section", section="Status", text=status)


def _add_conversations(workspace: Workspace) -> None:
    written = tomllib.loads(files("config.demo").joinpath("conversations.toml").read_text("utf-8"))
    for conversation in written["conversation"]:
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


def _add_import(workspace: Workspace) -> None:
    at = (timezone.now() - timedelta(days=60)).isoformat()
    lines = (
        json.dumps(
            {"conversation": "Checkout kickoff", "data_source": "meetings", "at": at, "speaker": who, "content": text}
        )
        for who, text in samples.KICKOFF
    )
    file = io.BytesIO("\n".join(lines).encode())
    upload = start_import(workspace.owner, file=file, name="checkout-kickoff.jsonl", space=workspace.team_space.id)
    # One slice reads it all. The embedding is left to the server, as for the rest of the demo.
    jobs[JOB].work(Run(str(upload.id), forced=True))


def _add_backdated_memory(owner: Actor, *, days_ago: int, text: str, kind: str, category: str = "") -> None:
    """Backdates `created_at` too, which is what the home page's chart counts."""
    memory = create_memory(owner, text=text, kind=kind, category=category, at=timezone.now() - timedelta(days_ago))
    memory.created_at = memory.at
    memory.save(update_fields=["created_at"])


def _add_memories(workspace: Workspace) -> None:
    owner = workspace.owner
    set_learning_rule(owner, data_source="shop-db", purpose="Answers questions about the shop's orders and stock.")
    sharing.start_sharing(owner, project=workspace.project.id)
    for days_ago, kind, text in samples.MEMORIES:
        _add_backdated_memory(owner, days_ago=days_ago, text=text, kind=kind)
    list(reflect_on(Round.objects.filter(space_id=owner.user.personal_space_id), built_in=True))
    # Two people disagree, so the second waits for review.
    for author, provider in ((owner, "Stripe"), (workspace.teammate, "Adyen")):
        text = f"We decided to use {provider} for payments."
        create_memory(author, text=text, kind="decision", space=workspace.team_space.id, project=workspace.project.id)


def _add_dream(workspace: Workspace) -> None:
    owner = workspace.owner
    for days_ago, text in zip((18, 16, 16, 9, 7, 4, 2), samples.DECISIONS, strict=True):
        _add_backdated_memory(owner, days_ago=days_ago, text=text, kind="decision", category="sales")
    dream = start_dream(owner)
    if not gateway.model_name():  # A model isn't called inside the demo's transaction, so the worker does that.
        runner.run_unit_to_end(running.JOB, dream.space_id)


def _add_stage_counts(workspace: Workspace) -> None:
    """Adds the counts that the nightly job would have recorded. Nothing had faded before today."""
    space, now = workspace.owner.user.personal_space, timezone.now()
    stored = list(ageing.accepted().filter(space=space).values_list("created_at", flat=True))
    StageCount.objects.bulk_create(
        StageCount(space=space, day=then.date(), counts={Memory.Stage.ACTIVE: sum(at <= then for at in stored)})
        for then in (now - timedelta(days) for days in range(1, CHART_DAYS))
    )


def _add_signals(workspace: Workspace) -> None:
    owner, day = workspace.owner, today(workspace.owner)
    create_signal(owner, kind="deadline", text="Renew the payment provider's certificate.", due=day + timedelta(days=5))
    create_signal(owner, kind="followup", text="跟杭州的茶园再确认一下春茶的报价。", due=day + timedelta(days=12))
    create_signal(owner, kind="risk", text="抹茶の入荷が遅れるかもしれません。")


def _add_contexts(workspace: Workspace) -> None:
    owner, space, project = workspace.owner, workspace.team_space.id, workspace.project.id
    markets = list_notes(owner, space=space, path="markets").order_by("path")
    made = sets.create_set(owner, space=space, name="New markets", notes=[note.id for note in markets])
    sets.attach_set(owner, context_set_id=made.id, scope=project)
    for note in list_notes(owner, space=space, path="handbook"):
        pins.pin_note(owner, scope=project, note=note.id)

    for days_ago, query in samples.RECALLS:
        receipt = recall(owner, query=query).receipt
        Receipt.objects.filter(id=receipt).update(created_at=timezone.now() - timedelta(days=days_ago))

    session = start_session(owner, project=project)
    for question, answer in samples.TURNS.items():
        context = get_context(owner, query=question, conversation="launch")
        messages = [{"role": "user", "content": question}, {"role": "assistant", "content": answer}]
        receipts = [session.receipt, context.receipt]
        record_round(owner, messages=messages, data_source="assistant", conversation="launch", receipts=receipts)
