from rest_framework import serializers

from contexts.receipts import services
from contexts.receipts.models import Receipt
from memory.api.base.fields import PageQuery, Reply
from memory.api.base.operations import Operation
from memory.api.base.routes import route


class ReceiptQuery(PageQuery):
    call = serializers.ChoiceField(Receipt.Call.values, required=False)
    round = serializers.UUIDField(required=False, help_text="Only those that this round cites.")


class ReceiptItemReply(Reply):
    id = serializers.UUIDField()
    kind = serializers.CharField()
    version = serializers.IntegerField(allow_null=True, help_text="Null for what has none.")


class ReceiptReply(Reply):
    id = serializers.UUIDField()
    call = serializers.CharField(help_text="session, recall or context.")
    at = serializers.DateTimeField(source="created_at")
    query = serializers.CharField(help_text="Blank for a session, and after an erasure reached it.")
    project = serializers.UUIDField(source="project_id", allow_null=True)
    tokens = serializers.IntegerField()
    items = ReceiptItemReply(many=True)


urlpatterns = [
    route("receipts", get=Operation(services.list_receipts, "List receipts", query=ReceiptQuery, reply=ReceiptReply)),
    route("receipts/<uuid:receipt_id>", get=Operation(services.get_receipt, "Read a receipt", reply=ReceiptReply)),
]
