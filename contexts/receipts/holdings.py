from contexts.receipts import erasing, expiry
from contexts.receipts.models import Receipt
from memory.conversations import hooks
from memory.identity import data_policy

data_policy.hold(Receipt, erased_with="space", left_out_of_import="It records a call to one installation.")
data_policy.on_erasure(erasing.erase_traces)

hooks.cleaning_up.connect(expiry.delete_expired)
hooks.rounds_deleting.connect(expiry.delete_with_rounds)
