from dataclasses import replace
from typing import Any

from django import forms, template
from django.utils.translation import gettext as _

from memory.admin.base import edits, tickets

register = template.Library()


@register.inclusion_tag("memory/admin/base/ticket.html", takes_context=True)
def form_ticket(context: template.RequestContext, form: forms.Form | None = None, **shown: Any) -> dict[str, Any]:
    """Goes in every form that posts, in place of `{% csrf_token %}`.

    Give it the Django form that the page shows. A form that is written out in HTML gives the value that each of its
    fields starts with, as in `{% form_ticket name=project.name %}`. A form of buttons gives nothing.
    """
    draft_ticket, rows = None, context.get("rows_digest", "")
    if form is None:
        digests = {name: tickets.digest(value) for name, value in shown.items()}
        ticket = tickets.issue(context.request, digests=digests, labels=_written_labels(shown), rows=rows)
    else:
        ticket = tickets.issue(
            context.request,
            digests=edits.digests_of(form) if getattr(form, "keeps_draft", False) else {},
            labels={field.name: str(field.label) for field in form if _holds_text(field)},
            secret_fields=[field.name for field in form if edits.is_secret(field)],
            rows=rows,
        )
        # The new ticket saves over the other change, so it must not leave the page that shows that change.
        if context.get("conflicts") and (draft_ticket := tickets.own_ticket(context.request)):
            ticket = replace(ticket, draft=draft_ticket.draft)
    return {"ticket": ticket, "draft_ticket": draft_ticket, "unsaved": form is not None and form.is_bound}


def _holds_text(field: forms.BoundField) -> bool:
    is_typed = isinstance(field.field, forms.CharField | forms.IntegerField | forms.DateField)
    return is_typed and not (field.is_hidden or edits.is_secret(field))


def _written_labels(shown: dict[str, Any]) -> dict[str, str]:
    labels = {"name": _("Name"), "text": _("Text"), "tokens": _("Tokens"), "items": _("Items")}
    return {name: labels[name] for name in shown if name in labels}
