from memory.identity import data_policy
from memory.memories.models import Category, Memory, MemoryChange, MemorySource, SharingRule

data_policy.hold(Category, erased_with="space")
data_policy.hold(Memory, erased_with="space", counted_as="memories")
data_policy.hold(MemorySource, erased_with="memory__space")
data_policy.hold(MemoryChange, erased_with="memory__space")
data_policy.hold(SharingRule, erased_with="space")
