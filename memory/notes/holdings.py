from memory import registry
from memory.notes.models import Note, Revision

registry.hold(Note, erased_with="space")
registry.hold(Revision, erased_with="note__space")
