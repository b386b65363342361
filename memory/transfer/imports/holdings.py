from memory.identity import access, data_policy
from memory.identity.access import Actor
from memory.transfer.uploads.models import Import, Repeat, UploadChunk

data_policy.hold(
    Import, erased_with="space", left_out_of_export="What it brought in is exported; this is only its log."
)
data_policy.hold(UploadChunk, erased_with="upload__space", left_out_of_export="Held only while an import runs.")
data_policy.hold(Repeat, erased_with="upload__space", left_out_of_export="Held only while an import runs.")


@data_policy.counts_pending
def unfinished_imports(actor: Actor) -> int:
    return access.readable(actor, Import).filter(finished_at=None).count()
