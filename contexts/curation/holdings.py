from contexts.curation import importing
from contexts.curation.models import Budget, ContextSet, Placement, SetEntry
from memory.identity import data_policy
from memory.transfer.exports.ports import Key, Port, register

data_policy.hold(ContextSet, erased_with="space")
data_policy.hold(SetEntry, erased_with="context_set__space")
data_policy.hold(Placement, erased_with="space")
data_policy.hold(Budget, erased_with="space")

register(ContextSet, Port(keys=[Key(["name", "created_at"])]))
register(Budget, Port(check=importing.check_budget))
register(SetEntry, Port(cites=["note"]))
register(Placement, Port(cites=["note", "context_set"], needs_person=True))
