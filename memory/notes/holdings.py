from memory.identity import data_policy
from memory.notes.models import Note, Revision

data_policy.hold(Note, erased_with="space", counted_as="notes")
data_policy.hold(Revision, erased_with="note__space")
