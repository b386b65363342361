"""Every call to the language model goes through here. Call it outside any transaction: it waits, and it counts.

A job that calls it sets `waits_on=gateway.waits_on`. In tests, the `llm` fixture is an endpoint with scripted replies.
"""

import json
import re
import time
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, TypeVar
from uuid import UUID

from django.conf import settings
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt

from memory.ai.llm import meter
from memory.ai.llm.errors import BadReply, Misconfigured, ModelError, Outage
from memory.core import admission
from memory.core.errors import Invalid
from memory.core.validators import check_storable

if TYPE_CHECKING:
    from pydantic import BaseModel

    from memory.ai.llm.endpoint import Completion

T = TypeVar("T")
Shape = TypeVar("Shape", bound="BaseModel")

# A longer wait is left to the job's own backoff, which holds no worker.
LONGEST_PAUSE_SECONDS = 10
PING_TOKENS = 16

_THOUGHTS = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)
_FENCED = re.compile(r"\A```(?:json)?(.*)```\Z", re.DOTALL)


def model_name() -> str | None:
    """Returns None when no endpoint is set, and the built-in methods are to be used."""
    return settings.DAYBOOK_LLM_MODEL if settings.DAYBOOK_LLM_URL else None


def waits_on(unit: str) -> str:
    """A job that calls the language model passes this as its `Job.waits_on`."""
    return "language model" if model_name() else ""


def ask(
    *,
    tenant_id: UUID,
    purpose: str,
    instructions: str,
    text: str,
    read: Callable[[str], T],
    options: Mapping[str, Any] | None = None,
    before_attempt: Callable[[int], object] | None = None,
) -> T:
    """Sends `instructions` as the system message and `text` as the user's, and returns `read(reply)`.

    `read` raises ValueError to refuse a reply, which is then asked for again. `before_attempt` gets the size of each
    request in bytes, and may raise to keep it from being sent. When no attempt works, this raises a `ModelError`.
    """
    body = _body(instructions, text, options or {})

    def attempt() -> T:
        if before_attempt:
            before_attempt(len(json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode()))
        return _send(body, tenant_id, purpose, lambda completion: _read_reply(completion, read))

    limit = stop_after_attempt(settings.DAYBOOK_LLM_ATTEMPTS)
    retry = retry_if_exception(_is_worth_retrying)
    return Retrying(stop=limit, wait=_pause, sleep=_sleep, retry=retry, reraise=True)(attempt)


def ask_for(
    shape: type[Shape],
    *,
    tenant_id: UUID,
    purpose: str,
    instructions: str,
    text: str,
    check: Callable[[Shape], object] | None = None,
    before_attempt: Callable[[int], object] | None = None,
) -> Shape:
    """Works like `ask`, for a JSON reply in the shape of a pydantic model. `check` raises ValueError to refuse one."""

    def read(reply: str) -> Shape:
        answer = shape.model_validate_json(_FENCED.sub(r"\1", reply))
        _check_strings(answer.model_dump(mode="json"))
        if check:
            check(answer)
        return answer

    schema = shape.model_json_schema()
    formats = {
        "json_schema": {"type": "json_schema", "json_schema": {"name": purpose, "schema": schema}},
        "json_object": {"type": "json_object"},
    }
    return ask(
        tenant_id=tenant_id,
        purpose=purpose,
        instructions=render_to_string(
            "memory/ai/llm/json_prompt.txt", {"task": instructions, "schema": json.dumps(schema)}
        ),
        text=text,
        read=read,
        options={"response_format": formats.get(settings.DAYBOOK_LLM_JSON_MODE)},
        before_attempt=before_attempt,
    )


def ping(*, tenant_id: UUID) -> None:
    """Asks once for a few tokens. Any completion will do, so a model that rambles still answers quickly."""
    body = _body(render_to_string("memory/ai/llm/test_prompt.txt"), "Ready?", {"max_completion_tokens": PING_TOKENS})
    _send(body, tenant_id, "test", lambda _completion: None)


def _body(instructions: str, text: str, options: Mapping[str, Any]) -> dict[str, Any]:
    if not model_name():
        raise Misconfigured(_("No language model is set. Set DAYBOOK_LLM_URL and DAYBOOK_LLM_MODEL."))
    body = {
        "model": settings.DAYBOOK_LLM_MODEL,
        "messages": [{"role": "system", "content": instructions}, {"role": "user", "content": text}],
        "max_completion_tokens": settings.DAYBOOK_LLM_MAX_TOKENS,
        **options,
        **settings.DAYBOOK_LLM_OPTIONS,
    }
    return {name: value for name, value in body.items() if value is not None}


def _send(body: Mapping[str, Any], tenant_id: UUID, purpose: str, read: Callable[["Completion"], T]) -> T:
    from memory.ai.llm import endpoint

    usage_id = meter.count_request(tenant_id, purpose)
    try:
        completion = endpoint.complete(body)
        meter.count_tokens_used(usage_id, sent=completion.input_tokens, received=completion.output_tokens)
        return read(completion)
    except ModelError as error:
        meter.count_failure(usage_id, error.message)
        raise


def _read_reply(completion: "Completion", read: Callable[[str], T]) -> T:
    if not completion.finished:
        raise BadReply(_("The language model's reply was cut short."))
    if not (reply := _THOUGHTS.sub("", completion.text).strip()):
        raise BadReply(_("The language model's reply was empty."))
    try:
        return read(check_storable("reply", reply))
    except (ValueError, Invalid):
        raise BadReply(_("The language model's reply was not what was asked for.")) from None


def _check_strings(value: object) -> None:
    """JSON can spell a NUL, which would fail the write that follows on every attempt."""
    if isinstance(value, str):
        check_storable("reply", value)
    elif isinstance(value, dict | list):
        for child in (*value, *value.values()) if isinstance(value, dict) else value:
            _check_strings(child)


def _is_worth_retrying(error: BaseException) -> bool:
    return isinstance(error, BadReply) or (isinstance(error, Outage) and error.retry_after <= LONGEST_PAUSE_SECONDS)


def _sleep(seconds: float) -> None:
    with admission.stand_aside():
        time.sleep(seconds)


def _pause(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    if not isinstance(error, Outage):
        return 0
    backoff: float = settings.DAYBOOK_LLM_RETRY_SECONDS * 2 ** (state.attempt_number - 1)
    return min(max(backoff, error.retry_after), LONGEST_PAUSE_SECONDS)
