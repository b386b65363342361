from memory.identity import data_policy
from memory.identity.models.idempotency import StoredReply

data_policy.hold(StoredReply, erased_with="user", left_out_of_export="It is a short-lived copy of a reply.")
