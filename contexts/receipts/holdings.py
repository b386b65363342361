from contexts.receipts import expiry
from contexts.receipts.models import Receipt
from memory import registry
from memory.rounds import signals

registry.hold(Receipt, erased_with="space")

signals.cleaning_up.connect(expiry.delete_expired)
signals.rounds_deleting.connect(expiry.delete_with_rounds)
