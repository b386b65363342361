"""One request to an OpenAI-compatible endpoint. The SDK is slow to import, so the gateway loads this on first use."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import openai
from django.conf import settings
from django.utils.translation import gettext as _
from pydantic import BaseModel, Field, ValidationError

from memory.llm.errors import BadReply, Misconfigured, ModelError, Outage, Refused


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
    """The SDK hands over whatever a server sends unchecked, so the parts that we read are checked here."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


def complete(body: Mapping[str, Any]) -> Completion:
    client = _client(settings.DAYBOOK_LLM_URL, settings.DAYBOOK_LLM_KEY, settings.DAYBOOK_LLM_TIMEOUT_SECONDS)
    try:
        response = client.chat.completions.with_raw_response.create(
            model=body["model"], messages=body["messages"], extra_body=body
        )
        envelope = _Envelope.model_validate_json(response.content)
    except openai.APITimeoutError:
        raise Outage(_("The language model did not answer in time.")) from None
    except openai.APIConnectionError:
        raise Outage(_("The language model can't be reached. Check DAYBOOK_LLM_URL.")) from None
    except openai.APIStatusError as error:
        raise _status_error(error.status_code, error.response.headers.get("Retry-After", "")) from None
    except ValidationError:
        raise BadReply(_("The language model's reply is not a chat completion.")) from None
    choice, usage = envelope.choices[0], envelope.usage or _Usage()
    finished = choice.finish_reason not in ("length", "content_filter")
    return Completion(choice.message.content or "", finished, usage.prompt_tokens or 0, usage.completion_tokens or 0)


@lru_cache(maxsize=1)
def _client(url: str, key: str, timeout: float) -> openai.OpenAI:
    # With no key the SDK would send OPENAI_API_KEY to this endpoint. Its own retries would go uncounted.
    return openai.OpenAI(base_url=url, api_key=key or "none", timeout=timeout, max_retries=0)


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
