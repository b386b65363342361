from collections.abc import Mapping, Sequence

from django.utils.translation import gettext as _

from contexts.evidence import packs, rounds, runs, stored
from contexts.evidence import records as own_records
from contexts.evidence.candidates import BUILT_IN_CHECKS, FILTER, LIKELY, SEARCH, Candidate, Inquiry, Judged
from contexts.evidence.cues import subject_of
from contexts.evidence.local_judge import LocalJudge
from contexts.evidence.models import ROUND_BYTES, ROUND_REQUESTS, RUN_ROUNDS, EvidenceRun
from contexts.evidence.records import Record
from contexts.evidence.similarity import Health
from contexts.evidence.stances import stance_of
from memory.ai.llm import gateway
from memory.core.errors import Invalid
from memory.core.validators import check_choice, check_name, check_query
from memory.identity.access import Actor, Reference
from memory.search.filters import NO_FILTERS, Filters

TASKS, PROFILES = (SEARCH, FILTER), ("memory",)
CANDIDATES, MAX_CANDIDATES = 48, 1000
MAX_CHECKS = 8
_CHECK_NAME_LENGTH, _STATEMENT_LENGTH = 60, 500
# How far down the leads an answer is looked for, to be judged early.
_ANSWER_DEPTH = 200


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
) -> packs.Pack:
    """Plays one round of a new run, or of `run`. Call it outside any transaction: a rollback would refund it."""
    inquiry = _inquiry(question, task, profile, checks or {})
    state = runs.get_run(actor, run) if run else EvidenceRun(user=actor.user)
    subject, health = subject_of(question) or question, Health()
    if records is None:
        depth = max(max_candidates, CANDIDATES) * RUN_ROUNDS
        found = stored.gather(actor, subject, filters, health, depth=depth, wide=subject != question)
    else:
        own_records.check(records, filters)
        found = own_records.gather(records, subject, filters)
    current = rounds.prepare(
        state,
        _judge(actor, inquiry, found, health),
        _in_order(found, answers_first=subject != question),
        max_candidates=max_candidates,
        max_requests=max_requests,
        max_input_bytes=max_input_bytes,
    )
    if plan:
        return packs.report_plan(current, is_saved=bool(run), degraded=health.degraded)

    def matches(judged: Sequence[Judged]) -> list[Judged]:
        unread = {candidate.id for candidate in current.waiting} if invert else set()
        return [pair for pair in packs.matches(judged, threshold=threshold, invert=invert) if pair[0].id not in unread]

    rounds.play(current, is_enough=lambda judged: max_matches is not None and len(matches(judged)) >= max_matches)
    runs.refresh(state)
    shown = min(filter(None, (top, max_matches)), default=None)
    return packs.report(current, matches(current.judged), shown=shown, degraded=health.degraded)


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


def _judge(actor: Actor, inquiry: Inquiry, found: Sequence[Candidate], health: Health) -> rounds.Judge:
    if not (name := gateway.model_name()):
        return LocalJudge(inquiry, max((each.lead for each in found if each.thread), default=0), health)
    # Imported late: it loads pydantic, which an installation with no language model can do without.
    from contexts.evidence.llm_judge import ModelJudge

    return ModelJudge(inquiry, name, actor.user.tenant_id)


def _in_order(found: Sequence[Candidate], *, answers_first: bool) -> list[Candidate]:
    """Sorts by lead. A reversal goes ahead, so that a limit never keeps a yes and drops what took it back."""
    ranked = sorted(found, key=lambda candidate: (-candidate.lead, candidate.sequence, candidate.id))

    def urgency(candidate: Candidate) -> int:
        if candidate.lead < LIKELY:
            return 0
        stance = stance_of(candidate)
        return 2 if stance.reversal >= LIKELY else int(answers_first and stance.answers)

    best, rest = ranked[:1], ranked[1:_ANSWER_DEPTH]
    return best + sorted(rest, key=lambda candidate: -urgency(candidate)) + ranked[_ANSWER_DEPTH:]
