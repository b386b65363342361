from memory.identity.access import Actor, Reference
from memory.memories.models import Memory
from memory.memories.services import all_memories, get_memory

LONGEST_CHAIN = 100


def list_successors(actor: Actor, *, memory_id: Reference) -> list[Memory]:
    """Returns the memory that replaced this one, then the one that replaced that, and so on."""
    chain = [get_memory(actor, memory_id=memory_id)]
    while (next_id := chain[-1].superseded_by_id) and len(chain) <= LONGEST_CHAIN:
        later = all_memories(actor).filter(id=next_id).first()
        if later is None or later in chain:
            break
        chain.append(later)
    return chain[1:]
