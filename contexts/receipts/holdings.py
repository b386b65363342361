from contexts.receipts import erasing, expiry
from contexts.receipts.models import Receipt
from memory import registry
from memory.rounds import signals

registry.hold(Receipt, erased_with="space", left_out_of_import="It records a call to one installation.")
registry.on_erasure(erasing.erase_traces)

signals.cleaning_up.connect(expiry.delete_expired)
signals.rounds_deleting.connect(expiry.delete_with_rounds)
