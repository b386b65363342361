from memory import registry
from memory.notes.models import Note, Revision

registry.hold(Note, erased_with="space", counted_as="notes")
registry.hold(Revision, erased_with="note__space")
