from memory.identity import data_policy
from memory.transfer.vaults.models import SyncedMemory, SyncedNote, Vault

_REASON = "It describes a folder on one machine, and the next sync makes it again."

data_policy.hold(Vault, erased_with="space", left_out_of_export=_REASON)
data_policy.hold(SyncedNote, erased_with="vault__space", left_out_of_export=_REASON)
data_policy.hold(SyncedMemory, erased_with="vault__space", left_out_of_export=_REASON)
