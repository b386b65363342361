"""Names the reader's outputs. It gives one row of scores for each token, and the first row speaks for the whole."""

from itertools import accumulate

MEMORY_KINDS = ("milestone", "decision", "commitment", "lesson", "preference", "fact", "event")
SIGNAL_KINDS = ("deadline", "followup", "reminder", "risk", "opportunity")

# How later words bear on an earlier statement. The first three are the base model's own, in its order.
BEARINGS = ("same", "apart", "ends", "done", "moved", "forget")
# What a sentence is. The first two hold statements; those of the second need the words before them.
SORTS = ("keep", "leans", "request", "pretend", "chat", "general")
# What a token is to a statement. A subject is shared by the statements after it.
ROLES = ("outside", "begins", "inside", "subject")
KINDS = (*MEMORY_KINDS, *SIGNAL_KINDS, "news", "forget")

# What a query asks for. training/README.md says what each means.
ASKS = ("lookup", "tally", "who", "self", "changes", "before", "talk", "agenda", "advice", "follow", "other")
ENTITY_KINDS = ("person", "pet", "organisation", "place", "product")
# A token may be part of a name, of what the nearest name is to the user, or of a relation that stands for someone.
NAMES = ("", *ENTITY_KINDS, "tied", "alone")
RELATIONS = (
    *("partner", "ex", "mother", "father", "sister", "brother", "daughter", "son", "grandmother", "grandfather"),
    *("relative", "friend", "housemate", "neighbour", "boss", "colleague", "client", "doctor", "teacher", "landlord"),
    *("acquaintance", "dog", "cat", "animal"),
)
FIELDS = ("name", "pronouns", "home", "job", "employer", "household", "diet", "language")
# The last is the value of the custom field that the input describes.
VALUES = ("", *FIELDS, "amount", "custom")

_EDGES = list(accumulate(map(len, (BEARINGS, SORTS, ROLES, KINDS, ASKS, NAMES, RELATIONS, VALUES)), initial=0))
PARTS = BEARING, SORT, ROLE, KIND, ASK, NAME, RELATION, VALUE = tuple(map(slice, _EDGES, _EDGES[1:]))
WIDTH = _EDGES[-1]
