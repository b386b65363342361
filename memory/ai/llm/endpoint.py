"""Sends one request to an OpenAI-compatible endpoint. The gateway imports this late, since pydantic loads slowly."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _
from pydantic import BaseModel, Field, ValidationError

from memory.ai import http
from memory.ai.llm.errors import BadReply, Misconfigured, ModelError, Outage, Refused

LARGEST_REPLY = 4 * 2**20


@dataclass(frozen=True)
class Completion:
    text: str
    finished: bool
    input_tokens: int
    output_tokens: int


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = Field(default=None, ge=0, lt=2**31)
    completion_tokens: int | None = Field(default=None, ge=0, lt=2**31)


class _Envelope(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


def complete(body: Mapping[str, Any]) -> Completion:
    try:
        reply = http.post_json(
            settings.DAYBOOK_LLM_URL,
            "chat/completions",
            body,
            key=settings.DAYBOOK_LLM_KEY,
            seconds=settings.DAYBOOK_LLM_TIMEOUT_SECONDS,
            most_bytes=LARGEST_REPLY,
        )
        if reply.status >= 300:
            raise _status_error(reply.status, reply.headers.get("Retry-After", ""))
        envelope = _Envelope.model_validate_json(reply.body)
    except http.TimedOut:
        raise Outage(_("The language model did not answer in time.")) from None
    except http.Unreachable:
        raise Outage(_("The language model can't be reached. Check DAYBOOK_LLM_URL.")) from None
    except http.Oversized:
        raise BadReply(_("The language model's reply is too large.")) from None
    except ValidationError:
        raise BadReply(_("The language model's reply is not a chat completion.")) from None
    choice, usage = envelope.choices[0], envelope.usage or _Usage()
    finished = choice.finish_reason not in ("length", "content_filter")
    return Completion(choice.message.content or "", finished, usage.prompt_tokens or 0, usage.completion_tokens or 0)


def _status_error(status: int, retry_after: str) -> ModelError:
    said = _("The language model answered with HTTP %(status)s.") % {"status": status}
    if status in (401, 402, 403):
        return Misconfigured(f"{said} {_('Check DAYBOOK_LLM_KEY and its account.')}")
    if status in (400, 413, 422):
        return Refused(f"{said} {_('The request may be too long for it, or use an option that it lacks.')}")
    if status < 500 and status not in (408, 409, 429):
        return Misconfigured(f"{said} {_('Check DAYBOOK_LLM_MODEL, and that DAYBOOK_LLM_URL ends in /v1.')}")
    outage = Outage(said)
    outage.retry_after = float(retry_after) if retry_after.isdecimal() else 0
    return outage
