from contexts.curation.models import Budget, ContextSet, Placement, SetEntry
from memory import registry

registry.hold(ContextSet, erased_with="space")
registry.hold(SetEntry, erased_with="context_set__space")
registry.hold(Placement, erased_with="space")
registry.hold(Budget, erased_with="space")
