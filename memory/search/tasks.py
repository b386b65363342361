from django.utils.translation import gettext_lazy as _

from memory.index import vectors
from memory.jobs.definitions import Job, register
from memory.search import copies

register(
    Job(vectors.JOB, _("Embed passages for search"), vectors.embed_some, vectors.spaces_owed, waits_on=vectors.waits_on)
)
register(Job("trim-index-log", _("Trim the search index's log"), copies.trim_removals, schedule="40 4 * * *"))
