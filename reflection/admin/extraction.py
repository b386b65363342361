from datetime import datetime
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponseBase
from django.utils.translation import gettext_lazy as _

from memory.admin.base.forms import Form, form_page
from memory.admin.base.sending import repeatable
from memory.admin.base.site import show
from memory.ai.llm import gateway
from memory.identity.access import Actor
from memory.memories.models import Memory
from reflection.admin.learning import LEARNING
from reflection.extraction.candidates import CONFIDENT
from reflection.extraction.services import MAX_CHARACTERS, preview_reflection
from reflection.signals.models import Signal

TITLE = _("Try learning")
KIND_NAMES = dict(Memory.Kind.choices + Signal.Kind.choices)


class PreviewForm(Form):
    keeps_draft = False
    message = forms.CharField(
        label=_("Message"),
        max_length=MAX_CHARACTERS,
        widget=forms.Textarea(attrs={"rows": 8, "autofocus": True}),
        help_text=_("What a user might say to an agent, in English, Chinese or Japanese."),
    )
    at = forms.DateTimeField(
        label=_("Said at"),
        required=False,
        widget=forms.TextInput(attrs={"type": "datetime-local"}),
        help_text=_("Words such as “Friday” are counted from this time. Empty means the present."),
    )

    def clean_at(self) -> datetime | None:
        at: datetime | None = self.cleaned_data["at"]
        if at and not 1000 <= at.year <= 9000:
            raise forms.ValidationError(_("The year must be from 1000 to 9000."))
        return at


@repeatable
def try_learning(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    template, model = "reflection/admin/extraction/preview.html", gateway.model_name()

    def submit(data: dict[str, Any]) -> HttpResponseBase:
        preview = preview_reflection(actor, messages=[{"role": "user", "content": data["message"]}], at=data["at"])
        return show(
            request,
            template,
            title=TITLE,
            parent=LEARNING,
            form=PreviewForm(request.POST),
            model=model,
            preview=preview,
            memories=[(KIND_NAMES[each.kind], each) for each in preview.memories],
            signals=[(KIND_NAMES[each.kind], each) for each in preview.signals],
            confident=CONFIDENT,
        )

    return form_page(request, PreviewForm, submit, title=TITLE, parent=LEARNING, template=template, model=model)
