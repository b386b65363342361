from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponseBase
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from memory.admin.base.forms import Form, edit_page
from memory.admin.base.site import daily_chart, done, show
from memory.identity import access
from memory.identity.access import Actor
from memory.memories.models import Memory
from reflection.lifecycle import services, thresholds
from reflection.lifecycle.models import Thresholds

Stage = Memory.Stage

# What an agent sees at each stage, and its colour in the chart.
STAGES = {
    Stage.ACTIVE: (_("The full text"), "#16a34a"),
    Stage.RECENT: (_("A summary"), "#0ea5e9"),
    Stage.ARCHIVED: (_("The full text, by recall or searching"), "#f59e0b"),
    Stage.DREAM: (_("The full text, by recall or searching"), "#ec4899"),
    Stage.COMPRESSED: (_("The full text, by recall or searching"), "#8b5cf6"),
    Stage.PRUNED: (_("Nothing, until someone restores it"), "#9ca3af"),
}


class ThresholdsForm(Form):
    recent_after_days = forms.IntegerField(label=_("Days unused until a memory is recent"), required=False)
    archive_after_days = forms.IntegerField(label=_("Days unused until it is archived"), required=False)
    compress_after_days = forms.IntegerField(label=_("Days unused until it is compressed"), required=False)
    compress_min_count = forms.IntegerField(
        label=_("Fewest memories to compress together"),
        help_text=_("Of one kind, in one category."),
        required=False,
    )
    prune_after_days = forms.IntegerField(
        label=_("Days until a compressed memory that was corrected is pruned"), required=False
    )
    memory_budget = forms.IntegerField(
        label=_("Memory budget"),
        help_text=_("Beyond so many uncompressed memories, the least important are compressed."),
        required=False,
    )
    protected_confidence = forms.FloatField(label=_("Confidence that protects a fact, from 0 to 1"), required=False)
    dream_idle_minutes = forms.IntegerField(label=_("Idle minutes before Auto Dream starts"), required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, value in vars(thresholds.defaults()).items():
            self.fields[name].widget.attrs |= {"placeholder": value, "step": "any"}


def stages_page(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    space = access.readable_space(actor, request.GET.get("space") or None)
    stages = services.get_stages(actor, space=space.id)
    series = [
        (stage.label, [day.counts.get(stage, 0) for day in stages.history], colour)
        for stage, (_seen, colour) in STAGES.items()
    ]
    return show(
        request,
        "reflection/admin/lifecycle/stages.html",
        title=_("Lifecycle"),
        space=space,
        spaces=access.readable_spaces(actor).order_by("kind", "name"),
        stages=stages,
        rows=[(stage, seen, stages.counts[stage]) for stage, (seen, _colour) in STAGES.items()],
        is_empty=not any(stages.counts.values()),
        chart=daily_chart([day.day for day in stages.history], *series),
        may_write=access.may_write_in(actor, space.id),
        may_manage=access.managed_spaces(actor).filter(id=space.id).exists(),
    )


def thresholds_page(request: HttpRequest, actor: Actor, space: str) -> HttpResponseBase:
    access.require_person(actor)
    home = access.managed_space(actor, space)
    back = f"{reverse('admin:lifecycle')}?space={home.id}"

    def submit(data: dict[str, Any]) -> HttpResponseBase:
        thresholds.set_thresholds(actor, space=home.id, **data)
        return done(request, _("Saved."), back)

    return edit_page(
        request,
        ThresholdsForm,
        submit,
        title=_("Thresholds of %(space)s") % {"space": home},
        parent=(_("Lifecycle"), back),
        intro=_("An empty field follows the installation's default, shown in grey."),
        initial=lambda: thresholds.own_thresholds(actor, space=home.id),
        locks=[home, Thresholds.objects.filter(space=home)],
    )


def outlook_panel(request: HttpRequest, actor: Actor, memory: Memory) -> str:
    if memory.status != Memory.Status.ACCEPTED:
        return ""
    ahead = services.get_outlook(actor, memory_id=memory.id)
    context = {"memory": memory, "outlook": ahead, "seen": _seen_without_summary(memory)}
    return render_to_string("reflection/admin/lifecycle/outlook.html", context)


def _seen_without_summary(memory: Memory) -> StrOrPromise:
    if memory.kind == Memory.Kind.EVENT:  # No session starts with it.
        return _("The full text, by recall or searching")
    if memory.stage != Stage.RECENT:
        return STAGES[Stage(memory.stage)][0]
    return _("The full text, by recall or searching") if memory.method == Memory.Method.DREAM else _("The full text")
