from memory import registry
from memory.memories.models import Category, Memory, MemorySource

registry.hold(Category, erased_with="space")
registry.hold(Memory, erased_with="space")
registry.hold(MemorySource, erased_with="memory__space")
