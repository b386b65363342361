from memory import registry
from memory.memories.models import Category, Memory, MemoryChange, MemorySource, SharingRule

registry.hold(Category, erased_with="space")
registry.hold(Memory, erased_with="space", counted_as="memories")
registry.hold(MemorySource, erased_with="memory__space")
registry.hold(MemoryChange, erased_with="memory__space")
registry.hold(SharingRule, erased_with="space")
