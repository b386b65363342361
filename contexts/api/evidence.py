from collections.abc import Mapping
from typing import Any

from rest_framework import serializers

from contexts.evidence import records, services
from contexts.evidence.candidates import LIKELY, SEARCH, Nature
from contexts.evidence.models import ROUND_BYTES, ROUND_REQUESTS
from memory.api.base.fields import Input, Reply, Text
from memory.api.base.operations import Operation
from memory.api.base.routes import route
from memory.api.search import FiltersSerializer, SearchingReply
from memory.conversations.models import Message
from memory.core.fields import MetadataField, Moment

_OPTIONAL: dict[str, Any] = {"required": False, "allow_null": True}


class EvidenceRecordInput(Input):
    """Any other field that holds text, a number or a flag joins `metadata`."""

    id = Text()
    text = Text(allow_blank=True)
    source_id = Text(max_length=200, **_OPTIONAL)
    role = serializers.ChoiceField(Message.Role.values, **_OPTIONAL)
    speaker = Text(max_length=200, allow_blank=True, **_OPTIONAL)
    at = Moment(**_OPTIONAL)
    data_source = Text(max_length=200, **_OPTIONAL)
    conversation = Text(max_length=200, allow_blank=True, **_OPTIONAL)
    path = Text(max_length=1000, **_OPTIONAL)
    lines = serializers.ListField(child=serializers.IntegerField(min_value=1), min_length=2, max_length=2, **_OPTIONAL)
    metadata = MetadataField(**_OPTIONAL)

    def to_internal_value(self, data: Any) -> records.Record:
        if isinstance(data, Mapping):
            known = {name: value for name, value in data.items() if name in self.fields}
            others = {name: value for name, value in data.items() if name not in known and _is_label(value)}
            given = data.get("metadata") or {}
            data = known | {"metadata": others | given if isinstance(given, dict) else given}
        return records.Record(**super().to_internal_value(data))


def _is_label(value: object) -> bool:
    return isinstance(value, int | float) or (isinstance(value, str) and len(value) <= 200)


class EvidenceInput(FiltersSerializer):
    question = Text(help_text="For the task `filter`, the condition to meet.")
    task = serializers.ChoiceField(
        services.TASKS,
        default=SEARCH,
        help_text="search ranks by use as evidence. filter keeps what meets a condition.",
    )
    profile = serializers.ChoiceField(services.PROFILES, default=services.PROFILES[0])
    records = serializers.ListField(
        child=EvidenceRecordInput(), help_text="Your own, judged in place of what is stored.", **_OPTIONAL
    )
    checks = serializers.DictField(
        child=Text(allow_blank=True),
        help_text="Statements to score each hit on, by name. `confirmation` and `reversal` are always scored.",
        **_OPTIONAL,
    )
    max_candidates = serializers.IntegerField(
        default=services.CANDIDATES, min_value=1, max_value=services.MAX_CANDIDATES, help_text="To judge in this round."
    )
    max_requests = serializers.IntegerField(
        default=ROUND_REQUESTS, min_value=0, help_text=f"Retries count. A round never gets over {ROUND_REQUESTS}."
    )
    max_input_bytes = serializers.IntegerField(
        default=ROUND_BYTES, min_value=0, help_text=f"Retries count. A round never gets over {ROUND_BYTES}."
    )
    threshold = serializers.FloatField(default=LIKELY, min_value=0, max_value=1, help_text="The lowest score of a hit.")
    top = serializers.IntegerField(min_value=1, help_text="Limits the hits shown, not the work.", **_OPTIONAL)
    max_matches = serializers.IntegerField(min_value=1, help_text="Stops judging at this many hits.", **_OPTIONAL)
    invert = serializers.BooleanField(
        default=False, help_text="Returns what was judged and scored under the threshold."
    )
    plan = serializers.BooleanField(default=False, help_text="Says what the round would take. It spends nothing.")
    run = serializers.CharField(help_text="Continues this run, within its budget.", **_OPTIONAL)

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and isinstance(data.get("records"), list):
            records.check_count(len(data["records"]))
        return super().to_internal_value(data)


def _fact(name: str, help_text: str = "") -> serializers.CharField:
    return serializers.CharField(source=f"passage.{name}", allow_null=True, help_text=help_text)


class EvidenceProposalReply(Reply):
    id = serializers.CharField()
    source_id = serializers.CharField(allow_null=True)
    excerpt = serializers.CharField()
    start = serializers.IntegerField()
    sha256 = serializers.CharField()
    speaker = serializers.CharField(allow_null=True)
    role = serializers.CharField(allow_null=True)
    at = serializers.DateTimeField(allow_null=True)


class EvidencePassageReply(Reply):
    id = serializers.CharField(source="passage.id", help_text="The message's, note's, memory's or record's own.")
    source_id = _fact("source_id", "The id that the caller gave it.")
    excerpt = serializers.CharField(source="passage.excerpt", help_text="Exact. A short text is whole.")
    start = serializers.IntegerField(source="passage.start", help_text="Where the excerpt begins, in characters.")
    sha256 = serializers.CharField(source="passage.sha256", help_text="Of the whole source text, in UTF-8.")
    speaker = _fact("speaker")
    role = _fact("role")
    at = serializers.DateTimeField(source="passage.at", allow_null=True)
    nature = serializers.ChoiceField([nature.value for nature in Nature], source="verdict.nature.value")
    origin = serializers.CharField(source="passage.origin", help_text="message, note, memory, episode or record.")
    weaker_than_source = serializers.BooleanField(
        source="passage.weaker_than_source", help_text="A memory or a summary: read its `sources` instead."
    )
    sources = serializers.ListField(
        child=serializers.CharField(), source="passage.sources", help_text="The messages that a memory came from."
    )
    score = serializers.FloatField(source="verdict.score")
    checks = serializers.DictField(
        child=serializers.FloatField(), source="verdict.checks", help_text="From 0 to 1. No score is an authorisation."
    )
    space = serializers.UUIDField(source="passage.space", allow_null=True)
    data_source = _fact("data_source")
    conversation = _fact("conversation")
    title = _fact("title", "A note's.")
    path = _fact("path", "A note's or a record's.")
    lines = serializers.ListField(
        child=serializers.IntegerField(),
        source="passage.lines",
        allow_null=True,
        help_text="A record's first and last.",
    )
    status = _fact("status", "A memory's.")
    happened_on = serializers.DateField(source="passage.happened_on", allow_null=True, help_text="An event's day.")
    metadata = MetadataField(source="passage.metadata")


class EvidenceHitReply(EvidencePassageReply):
    proposal = EvidenceProposalReply(allow_null=True, help_text="The earlier turn that this yes or no answers.")
    later = EvidencePassageReply(many=True, help_text="Later passages that may contradict it.")


class EvidenceRemainingReply(Reply):
    rounds = serializers.IntegerField()
    requests = serializers.IntegerField()
    input_bytes = serializers.IntegerField()


class EvidenceSummaryReply(Reply):
    evaluated = serializers.IntegerField(help_text="Candidates judged in this round.")
    reused = serializers.IntegerField(help_text="Candidates that kept their verdict from an earlier round.")
    skipped = serializers.IntegerField(help_text="Candidates not judged.")
    matched = serializers.IntegerField(help_text="Hits, shown or not.")
    requests = serializers.IntegerField(help_text="Sent to the language model in this round, retries included.")
    input_bytes = serializers.IntegerField(help_text="Given to the judge in this round, retries included.")
    rounds = serializers.IntegerField(help_text="Of the run so far.")
    judge = serializers.CharField(help_text="The language model's name, or `builtin`.")
    stopped_early = serializers.BooleanField(help_text="`max_matches` was reached with candidates left.")
    remaining = EvidenceRemainingReply(help_text="Of the run's budget.")


class EvidencePlanReply(Reply):
    candidates = serializers.IntegerField()
    skipped = serializers.IntegerField()
    bytes = serializers.IntegerField(help_text="At most, if nothing is retried.")
    requests = serializers.IntegerField()
    prompt = serializers.CharField(help_text="What the judge would be given first.")


class EvidenceReply(SearchingReply):
    run = serializers.UUIDField(allow_null=True, help_text="Pass it back to continue. A plan starts none.")
    hits = EvidenceHitReply(many=True)
    gaps = serializers.ListField(child=serializers.CharField(), help_text="What the pack does not cover.")
    stop_reason = serializers.CharField(
        allow_null=True, help_text="sufficient, no_leads, budget or error. The last two leave the search unfinished."
    )
    confirmed = serializers.BooleanField(
        allow_null=True, help_text="Whether the user said yes to this very thing. Null unless the question asks that."
    )
    summary = EvidenceSummaryReply()
    plan = EvidencePlanReply(allow_null=True)


# A stored reply would keep the excerpts, and its transaction would undo the charges of a round that failed.
FIND_EVIDENCE = Operation(
    services.find_evidence,
    "Find the original words that bear on a question",
    body=EvidenceInput,
    reply=EvidenceReply,
    stores_reply=False,
)

urlpatterns = [route("evidence", post=FIND_EVIDENCE)]
