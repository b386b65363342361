from contexts.evidence import runs
from contexts.evidence.models import EvidenceRun
from memory import registry
from memory.rounds import signals

registry.hold(EvidenceRun, erased_with="user", left_out_of_export="Counters and digests, kept for a day.")

signals.cleaning_up.connect(runs.delete_expired)
