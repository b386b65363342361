"""Asks the language model to merge statements."""

import json
from collections.abc import Sequence
from uuid import UUID

from django.template.loader import render_to_string
from pydantic import BaseModel

from memory.ai.llm import gateway


class Distilled(BaseModel):
    text: str


def distil(sources: Sequence[str], *, tenant_id: UUID) -> str:
    answer = gateway.ask_for(
        Distilled,
        tenant_id=tenant_id,
        purpose="dream",
        instructions=render_to_string("reflection/dream/prompt.txt"),
        text=json.dumps({"statements": list(sources)}, ensure_ascii=False),
    )
    return answer.text.strip()
