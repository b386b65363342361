from contexts.receipts.models import Receipt
from memory import registry

registry.hold(Receipt, erased_with="space")
