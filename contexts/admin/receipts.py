from collections.abc import Iterable
from uuid import UUID

from django.http import HttpRequest, HttpResponseBase
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from contexts.receipts import activity, services
from memory.admin.base.site import daily_chart, paginate, show
from memory.admin.conversations.shared import add_html
from memory.conversations.models import Round
from memory.identity.access import Actor

PAGE_SIZE = 15
ITEMS_IN_A_LIST = 6
CHART_DAYS = 14
LONGEST_MESSAGE = 800


def replies_page(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    shown = paginate(request, activity.list_replies(actor), PAGE_SIZE)
    cited = activity.cited_by(actor, _readable(shown), most_items=ITEMS_IN_A_LIST)
    return show(request, "contexts/admin/receipts/replies.html", title=_("Activity"), page=shown, replies=cited)


def calls_page(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    receipts = services.list_receipts(actor)
    shown = paginate(request, receipts.values_list("id", flat=True), PAGE_SIZE)
    opened = activity.open_receipts(actor, receipts.filter(id__in=list(shown)), most_items=ITEMS_IN_A_LIST)
    return show(request, "contexts/admin/receipts/calls.html", title=_("Activity"), page=shown, calls=opened)


def receipt_page(request: HttpRequest, actor: Actor, receipt_id: UUID) -> HttpResponseBase:
    found = services.get_receipt(actor, receipt_id=receipt_id)
    return show(
        request,
        "contexts/admin/receipts/receipt.html",
        title=found.get_call_display(),
        parent=(_("Activity"), reverse("admin:activity")),
        opened=activity.open_receipts(actor, services.list_receipts(actor).filter(id=found.id))[0],
        rounds=_readable(activity.list_replies(actor).filter(receipt_ids__contains=[found.id])[:PAGE_SIZE]),
    )


def recalls_panel(request: HttpRequest, actor: Actor) -> str:
    days = activity.recalls_by_day(actor, days=CHART_DAYS)
    found, empty = [day.found for day in days], [day.empty for day in days]
    chart = daily_chart(
        [day.day for day in days],
        (_("Found something"), found, "var(--color-primary-500)"),
        (_("Found nothing"), empty, "var(--color-base-400)"),
    )
    context = {"chart": chart, "found": sum(found), "total": sum(found + empty), "days": CHART_DAYS}
    latest = services.list_receipts(actor).exclude(query="")[:3]
    return render_to_string("contexts/admin/receipts/panel.html", {**context, "latest": latest})


def _readable(rounds: Iterable[Round]) -> list[Round]:
    shown = list(rounds)
    add_html((message for round_ in shown for message in round_.messages.all()), longest=LONGEST_MESSAGE)
    return shown
