from contexts.curation import importing
from contexts.curation.models import Budget, ContextSet, Placement, SetEntry
from memory import registry
from memory.exports.ports import Key, Port, register

registry.hold(ContextSet, erased_with="space")
registry.hold(SetEntry, erased_with="context_set__space")
registry.hold(Placement, erased_with="space")
registry.hold(Budget, erased_with="space")

register(ContextSet, Port(keys=[Key(["name", "created_at"])]))
register(Budget, Port(check=importing.check_budget))
register(SetEntry, Port(cites=["note"]))
register(Placement, Port(cites=["note", "context_set"], needs_person=True))
