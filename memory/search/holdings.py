from memory.identity import access, data_policy
from memory.identity.access import Actor
from memory.index import vectors
from memory.index.models import Passage, Removal

data_policy.hold(
    Passage, erased_with="space", left_out_of_export="It is rebuilt from the messages, notes and memories."
)
data_policy.hold(Removal, erased_with="", left_out_of_export="It holds only the numbers of deleted passages.")


@data_policy.counts_pending
def passages_without_vectors(actor: Actor) -> int:
    return vectors.owed(access.readable_space_ids(actor))
