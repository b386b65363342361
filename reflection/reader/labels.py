"""Names the reader's outputs. It gives one row of scores for each token, and the first row speaks for the whole."""

from itertools import accumulate

MEMORY_KINDS = ("milestone", "decision", "commitment", "lesson", "preference", "fact")
SIGNAL_KINDS = ("deadline", "followup", "reminder", "risk", "opportunity")

# How later words bear on an earlier statement. The first three are the base model's own, in its order.
BEARINGS = ("same", "apart", "ends", "done", "moved", "forget")
# What a sentence is. The first two hold statements; those of the second need the words before them.
SORTS = ("keep", "leans", "request", "pretend", "chat", "general")
# What a token is to a statement. A subject is shared by the statements after it.
ROLES = ("outside", "begins", "inside", "subject")
KINDS = (*MEMORY_KINDS, *SIGNAL_KINDS, "news", "forget")

_EDGES = list(accumulate(map(len, (BEARINGS, SORTS, ROLES, KINDS)), initial=0))
BEARING, SORT, ROLE, KIND = map(slice, _EDGES, _EDGES[1:])
WIDTH = _EDGES[-1]
