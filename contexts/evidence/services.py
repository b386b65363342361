from collections.abc import Mapping, Sequence
from dataclasses import replace

from django.utils.translation import gettext as _

from contexts.evidence import packs, reversals, rounds, runs
from contexts.evidence import records as own_records
from contexts.evidence.candidates import BUILT_IN_CHECKS, FILTER, LIKELY, SEARCH, Inquiry, Judged
from contexts.evidence.leads import Health
from contexts.evidence.local_judge import LocalJudge
from contexts.evidence.models import ROUND_BYTES, ROUND_REQUESTS, RUN_ROUNDS, EvidenceRun
from contexts.evidence.records import Record
from contexts.evidence.stored import Stored
from contexts.evidence.weighing import Scales
from memory.ai.llm import gateway
from memory.core.errors import Invalid
from memory.core.validators import check_choice, check_name, check_query
from memory.identity.access import Actor, Reference
from memory.search.filters import NO_FILTERS, Filters
from reflection.reader import loading
from reflection.reader.decisions import ANY_APPROVAL, OTHER

TASKS, PROFILES = (SEARCH, FILTER), ("memory",)
CANDIDATES, MAX_CANDIDATES = 48, 1000
MAX_CHECKS = 8
_CHECK_NAME_LENGTH, _STATEMENT_LENGTH = 60, 500


def find_evidence(
    actor: Actor,
    *,
    question: str,
    task: str = SEARCH,
    profile: str = PROFILES[0],
    filters: Filters = NO_FILTERS,
    records: Sequence[Record] | None = None,
    checks: Mapping[str, str] | None = None,
    max_candidates: int = CANDIDATES,
    max_requests: int = ROUND_REQUESTS,
    max_input_bytes: int = ROUND_BYTES,
    threshold: float = LIKELY,
    top: int | None = None,
    max_matches: int | None = None,
    invert: bool = False,
    plan: bool = False,
    run: Reference | None = None,
    replay: bool = False,
) -> packs.Pack:
    """Plays one round of a new run, or of `run`. Call it outside any transaction: a rollback would refund it.

    With `replay`, it reports what the run has judged so far, and spends nothing.
    """
    inquiry = _inquiry(question, task, profile, checks or {})
    state = runs.get_run(actor, run) if run else EvidenceRun(user=actor.user)
    health, model = Health(), loading.get_decisions()
    asks = model.asks(question) if model else OTHER
    asks_approval, is_general = asks != OTHER and task == SEARCH and not invert, asks == ANY_APPROVAL
    local = LocalJudge(replace(inquiry, asks_approval=asks_approval, is_general=is_general), model, Scales(health))
    source: reversals.Source
    if records is None:
        source = stored = Stored(actor, filters, health)
        depth = max(max_candidates, CANDIDATES) * RUN_ROUNDS
        found = stored.gather(question, depth=depth, any_yes=is_general)
    else:
        own_records.check(records, filters)
        found = own_records.gather(records, question, filters, health, room=max_candidates)
        source = own_records.Given(found)
    current = rounds.prepare(
        state,
        _judge(actor, local),
        sorted(found, key=lambda candidate: (-candidate.lead, candidate.sequence, candidate.id)),
        max_candidates=max_candidates,
        max_requests=max_requests,
        max_input_bytes=max_input_bytes,
    )
    if plan:
        return packs.report_plan(current, is_saved=bool(run), degraded=health.degraded)

    def matches(judged: Sequence[Judged]) -> list[Judged]:
        unread = {candidate.id for candidate in current.waiting} if invert else set()
        return [pair for pair in packs.matches(judged, threshold=threshold, invert=invert) if pair[0].id not in unread]

    def is_enough(judged: Sequence[Judged]) -> bool:
        so_far = matches(judged)
        return len(so_far) >= (max_matches or float("inf")) and packs.is_confirmed(local.inquiry, so_far) is not False

    if not replay:
        rounds.play(current, is_enough=is_enough)
        runs.refresh(state)
    undoings = reversals.find(matches(current.judged), current.judged, local, source)
    return packs.report(
        current,
        matches(undoings.added_to(current.judged) if task == SEARCH else current.judged),
        undoings,
        shown=min(filter(None, (top, max_matches)), default=None),
        degraded=health.degraded,
        has_model=model is not None,
    )


def _inquiry(question: str, task: str, profile: str, checks: Mapping[str, str]) -> Inquiry:
    check_query("question", question)
    check_choice("task", task, TASKS)
    check_choice("profile", profile, PROFILES)
    if len(checks.keys() - BUILT_IN_CHECKS.keys()) > MAX_CHECKS:
        raise Invalid("checks", _("At most %(limit)s, besides those built in.") % {"limit": MAX_CHECKS})
    for name, statement in checks.items():
        check_name("checks", name, length=_CHECK_NAME_LENGTH)
        one_line = " ".join(statement.split())
        check_name(f"checks.{name}", one_line, length=_STATEMENT_LENGTH, blank=name in BUILT_IN_CHECKS)
    return Inquiry(question, task, BUILT_IN_CHECKS | {name: checks[name] for name in sorted(checks) if checks[name]})


def _judge(actor: Actor, local: LocalJudge) -> rounds.Judge:
    if not (name := gateway.model_name()):
        return local
    # Imported late: it loads pydantic, which an installation with no language model can do without.
    from contexts.evidence.llm_judge import ModelJudge

    return ModelJudge(local.inquiry, name, actor.user.tenant_id, local)
