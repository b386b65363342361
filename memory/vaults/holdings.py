from memory import registry
from memory.vaults.models import SyncedMemory, SyncedNote, Vault

_REASON = "It describes a folder on one machine, and the next sync makes it again."

registry.hold(Vault, erased_with="space", left_out_of_export=_REASON)
registry.hold(SyncedNote, erased_with="vault__space", left_out_of_export=_REASON)
registry.hold(SyncedMemory, erased_with="vault__space", left_out_of_export=_REASON)
