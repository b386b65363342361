from memory import access, registry
from memory.access import Actor
from memory.search import vectors
from memory.search.models import Passage, Removal

registry.hold(Passage, erased_with="space", left_out_of_export="It is rebuilt from the messages, notes and memories.")
registry.hold(Removal, erased_with="", left_out_of_export="It holds only the numbers of deleted passages.")


@registry.counts_pending
def passages_without_vectors(actor: Actor) -> int:
    return vectors.owed(access.readable_space_ids(actor))
