from memory import access, registry
from memory.access import Actor
from memory.imports.models import Import, Repeat, UploadChunk

registry.hold(Import, erased_with="space", left_out_of_export="What it brought in is exported; this is only its log.")
registry.hold(UploadChunk, erased_with="upload__space", left_out_of_export="Held only while an import runs.")
registry.hold(Repeat, erased_with="upload__space", left_out_of_export="Held only while an import runs.")


@registry.counts_pending
def unfinished_imports(actor: Actor) -> int:
    return access.readable(actor, Import).filter(finished_at=None).count()
