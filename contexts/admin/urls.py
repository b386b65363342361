"""The pages under /admin/ for what agents are handed."""

from contexts.admin import connect, evidence, lists, receipts
from contexts.admin.builder import memory_pins, note_pins, scope_page, set_pages
from contexts.curation.models import ContextSet, Placement
from memory.admin.base.sending import repeatable
from memory.admin.base.site import page, site

site.register(ContextSet, lists.ContextSetList)
site.register(Placement, lists.PinList)

urlpatterns = [
    # The context builder
    page("context/", scope_page.builder_page, "context"),
    page("context/sets/add/", set_pages.add_set, "context_set_add"),
    page("context/sets/<uuid:context_set_id>/", set_pages.edit_set, "context_set"),
    page("context/sets/<uuid:context_set_id>/delete/", set_pages.delete_set, "context_set_delete"),
    page("context/pin-memory/<uuid:memory_id>/", memory_pins.pin_memory, "pin_memory"),
    page("context/pin-note/<uuid:note_id>/", note_pins.change_pin, "pin_note"),
    # Agents, and what they were handed
    page("connect/", connect.connect_page, "connect"),
    page("connect/<uuid:key_id>/", connect.status_page, "connect_status"),
    page("activity/", receipts.replies_page, "activity"),
    page("activity/calls/", receipts.calls_page, "activity_calls"),
    page("activity/calls/<uuid:receipt_id>/", receipts.receipt_page, "receipt"),
    page("evidence/", repeatable(evidence.evidence_page), "evidence"),
]
