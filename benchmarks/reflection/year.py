"""Lives through a year of daily use in three languages, then dreams over all of it.

python -m benchmarks.reflection.year

It calls the services in this process, since it must move the clock. Statements are written as memories, not extracted.
"""

import argparse
import secrets
import sys
import time
from collections import Counter
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING
from uuid import UUID

import time_machine

from benchmarks.reflection.diary import Diary, Said, installation

if TYPE_CHECKING:
    from memory.identity.access import Actor

START = datetime(2025, 1, 1, 12, tzinfo=UTC)
HITS = 5
RECALL_TOKENS = 1000  # What the prompt hook asks for.
OLD = timedelta(90)
RECALLS_A_SITTING = 2
KEPT = 0.01
LOADABLE = "Tokens of all that a session may load"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--days", type=int, default=365)
    parser.add_argument("--per-day", type=int, default=7)
    parser.add_argument("--step", type=int, default=10, help="Days between sittings. 1 takes far longer.")
    parser.add_argument("--budget", type=int, help="A memory budget in place of the default.")
    parser.add_argument("--questions", type=int, default=400)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--no-embedder", action="store_true", help="Search by keyword only, which is quicker.")
    options = parser.parse_args()
    with installation(embedder=not options.no_embedder), time_machine.travel(START) as clock:
        from memory.identity.access import Actor
        from memory.identity.bootstrap import add_user
        from reflection.lifecycle.thresholds import set_thresholds

        actor = Actor(add_user("diarist", tenant="year", password=secrets.token_urlsafe()))
        budget = set_thresholds(actor, space="personal", memory_budget=options.budget).memory_budget
        diary, asked = Diary(seed=options.seed, everyday_share=0.4), dict[str, tuple[UUID, Said]]()
        fullest = reduced_though_protected = 0
        for day in range(0, options.days, options.step):
            clock.move_to(START + timedelta(day))
            _use(actor, diary, options.per_day * min(options.step, options.days - day), asked)
            clock.move_to(START + timedelta(day, hours=15))
            used, wronged = _night(actor)
            fullest, reduced_though_protected = max(fullest, used), reduced_though_protected + wronged
        print(f"{options.days * options.per_day:,} statements; at most {fullest:,} of {budget:,} in the budget")
        print(f"Protected memories that were compressed or pruned: {reduced_though_protected}")
        forgot = _ask_about_old_memories(actor, diary, asked, options.questions)
        did_harm = _dream(actor, diary, asked, options.questions)
    print(f"CPU time, without PostgreSQL's: {time.process_time():.0f} s")
    sys.exit(bool(fullest > budget or reduced_though_protected or forgot or did_harm))


def _use(actor: "Actor", diary: Diary, statements: int, asked: dict[str, tuple[UUID, Said]]) -> None:
    from django.utils import timezone

    from contexts.recall.services import recall
    from memory.memories.services import create_memory
    from memory.memories.verdicts import keep_memory

    for _statement in range(statements):
        said = diary.next(timezone.now().date())
        memory = create_memory(actor, text=said.text, kind=said.kind)
        if said.question:
            asked[said.question] = memory.id, said
        if diary.chance.random() < KEPT:
            keep_memory(actor, memory_id=memory.id)
    for question in diary.chance.sample(list(asked), min(RECALLS_A_SITTING, len(asked))):
        recall(actor, query=question, max_tokens=200)


def _night(actor: "Actor") -> tuple[int, int]:
    """Runs what beat would. Returns how much of the budget is used, and how many protected memories were reduced."""
    from django.utils import timezone

    from memory.jobs import runner
    from memory.jobs.definitions import jobs
    from reflection.lifecycle.ageing import accepted
    from reflection.lifecycle.services import get_stages

    for job in ("revive", "lifecycle"):
        runner.run_to_end(job)
    used = get_stages(actor).budget_used
    for space_id in jobs["dream"].due(False):
        runner.run_slice("dream", space_id, forced=False)
    for job in ("consolidate", "embed"):
        runner.run_to_end(job)
    # Stated again here, so that the rules aren't their own judge.
    now, reduced = timezone.now(), accepted().filter(stage__in=["compressed", "pruned"])
    protected = (
        reduced.filter(kept=True)
        | reduced.filter(kind="milestone")
        | reduced.filter(kind="fact", confidence__gte=0.9)
        | reduced.filter(recalled_at__gt=now - timedelta(30))
        | reduced.filter(severity="high", created_at__gt=now - timedelta(365))
    )
    return max(used, get_stages(actor).budget_used), protected.count()


def _ask_about_old_memories(actor: "Actor", diary: Diary, asked: dict[str, tuple[UUID, Said]], questions: int) -> bool:
    """Returns whether age has hidden anything: a memory in force is pruned, or recall lacks what search ranks high."""
    from django.utils import timezone

    from reflection.lifecycle.ageing import accepted

    unused = set(accepted().filter(touched_at__lte=timezone.now() - OLD).values_list("id", flat=True))
    about_those = [said for memory_id, said in asked.values() if memory_id in unused]
    sample = diary.chance.sample(about_those, min(questions, len(about_those)))
    unanswered = [said for said in sample if not _answers(_recalled(actor, said), said)]
    hidden = sum(_answers(_searched(actor, said), said) for said in unanswered)
    pruned = accepted().filter(stage="pruned").count()
    print(f"Memories in force: {accepted().count():,}; unused for {OLD.days} days: {len(unused):,}; pruned: {pruned}")
    print(f"Of {len(sample)} questions about the unused ones, answered by recall: {len(sample) - len(unanswered)}")
    print(f"  Of the rest, answered by search: {hidden}")
    return bool(hidden or pruned)


def _searched(actor: "Actor", said: Said) -> list[str]:
    from memory.search.services import search

    return [hit.text for hit in search(actor, query=said.question, limit=HITS)]


def _recalled(actor: "Actor", said: Said) -> list[str]:
    from django.db import transaction

    from contexts.recall.services import recall

    with transaction.atomic():
        items = recall(actor, query=said.question, max_tokens=RECALL_TOKENS).items
        transaction.set_rollback(True)  # Or asking would count as a use, and protect the memory.
    return [item.text for item in items]


def _answers(texts: list[str], said: Said) -> bool:
    return any(all(part in text for part in said.answer) for text in texts)


def _dream(actor: "Actor", diary: Diary, asked: dict[str, tuple[UUID, Said]], questions: int) -> bool:
    """Returns whether search answers fewer questions afterwards, or sessions or the budget in use have grown."""
    from memory.jobs import runner
    from memory.language.tokens import count_tokens
    from reflection.dream.models import DreamChange
    from reflection.lifecycle.ageing import accepted
    from reflection.lifecycle.services import get_stages

    live = set(accepted().values_list("id", flat=True))
    answerable = [said for memory_id, said in asked.values() if memory_id in live]
    sample = diary.chance.sample(answerable, min(questions, len(answerable)))
    print(f"Stages at the year's end: {get_stages(actor).counts}")
    print(f"Scheduled merges: {dict(Counter(DreamChange.objects.values_list('outcome', flat=True)))}")
    everything = accepted().exclude(method="dream").values_list("text", "at")
    unmanaged = sum(count_tokens(f"- {text} ({at.date()})\n") for text, at in everything)
    before = _measure(actor, sample)
    print(f"Manual Dream: {dict(runner.run_to_end('dream'))}")
    runner.run_to_end("embed")
    after = _measure(actor, sample)
    for name, value in before.items():
        print(f"  {name}: {value:,} before, {after[name]:,} after ({after[name] / max(value, 1) - 1:+.1%})")
    shown = after[LOADABLE]
    print(f"  The same with no lifecycle and no Dream: {unmanaged:,} ({shown / unmanaged - 1:+.1%} with both)")
    sources, results = (
        sum(count_tokens(f"- {text} ({at.date()})\n") for text, at in rows.values_list("text", "at"))
        for rows in (accepted().exclude(distilled_into=None), accepted().filter(method="dream"))
    )
    print(f"  All that was merged, as a session's lines: {sources:,} tokens, and its results {results:,}")
    print(f"A second Dream: {dict(runner.run_to_end('dream')) or 'no change'}")
    searched = f"Of {len(sample)} questions, answered by search"
    grew = any(after[name] > before[name] for name in (LOADABLE, "Memories in the budget"))
    return after[searched] < before[searched] or grew


def _measure(actor: "Actor", questions: list[Said]) -> dict[str, int]:
    from contexts.sessions.services import start_session
    from memory.language.tokens import count_tokens
    from memory.memories.categories.summaries import IN_USE, summarise
    from memory.memories.models import Memory
    from reflection.dream.results import said_in_sessions
    from reflection.lifecycle.services import get_stages

    in_use = list(Memory.objects.filter(IN_USE))
    tokens = {memory: count_tokens(f"- {memory.summary or memory.text} ({memory.at.date()})\n") for memory in in_use}
    loaded = summarise(Memory.objects.all(), zone=actor.zone)
    ids = [line.id for summary in loaded for line in summary.memories]
    merged = len(said_in_sessions(ids)) - Memory.objects.filter(id__in=ids, method="dream").count()
    return {
        f"Of {len(questions)} questions, answered by search": sum(
            _answers(_searched(actor, said), said) for said in questions
        ),
        "The same, by recall": sum(_answers(_recalled(actor, said), said) for said in questions),
        "Memories in the budget": get_stages(actor).budget_used,
        LOADABLE: sum(tokens.values()),
        "Of those, in kinds that Dream may merge": sum(
            count for memory, count in tokens.items() if memory.kind not in ("fact", "milestone")
        ),
        "Tokens of a session start": start_session(actor).tokens,
        "Statements in the capped summaries": len(ids) + merged,
    }


if __name__ == "__main__":
    main()
