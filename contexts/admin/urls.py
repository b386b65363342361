from contexts.admin import connect, evidence, receipts
from contexts.admin.builder import memory_pins, scope_page, set_pages
from memory.admin.base.site import page

urlpatterns = [
    page("context/", scope_page.builder, "context"),
    page("context/sets/add/", set_pages.add_set, "context_set_add"),
    page("context/sets/<uuid:context_set_id>/", set_pages.edit_set, "context_set"),
    page("context/sets/<uuid:context_set_id>/delete/", set_pages.delete_set, "context_set_delete"),
    page("context/pin-memory/<uuid:memory_id>/", memory_pins.pin_memory, "pin_memory"),
    page("connect/", connect.connect, "connect"),
    page("connect/<uuid:key_id>/", connect.status, "connect_status"),
    page("evidence/", evidence.evidence, "evidence"),
    page("activity/", receipts.replies, "activity"),
    page("activity/calls/", receipts.calls, "activity_calls"),
    page("activity/calls/<uuid:receipt_id>/", receipts.receipt, "receipt"),
]
