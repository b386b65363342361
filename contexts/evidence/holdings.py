from contexts.evidence import runs
from contexts.evidence.models import EvidenceRun
from memory.conversations import hooks
from memory.identity import data_policy

data_policy.hold(EvidenceRun, erased_with="user", left_out_of_export="Counters and digests, kept for a day.")

hooks.cleaning_up.connect(runs.delete_expired)
