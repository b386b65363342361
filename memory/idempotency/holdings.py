from memory import registry
from memory.idempotency.models import StoredReply

registry.hold(StoredReply, erased_with="user", left_out_of_export="It is a short-lived copy of a reply.")
