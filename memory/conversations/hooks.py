"""How the upper apps join in. Each is sent with `sender=Round`; `rounds` is a queryset of rounds that still exist."""

from django.dispatch import Signal

# (actor, round): in the transaction that marks a round as an error, or takes that mark away again.
round_marked_error = Signal()
round_restored = Signal()

# (space_id, rounds): outside any transaction, just before the cleanup deletes them. It spares those left unreflected.
rounds_expiring = Signal()

# (actor, rounds): a receiver changes nothing, and returns {model: how many rows `erase_learned` would erase}.
count_learned = Signal()

# (actor, rounds): in the transaction that deletes them with `learned=true`. A receiver returns {model: rows erased}.
erase_learned = Signal()

# The same, for a caller who may not erase. What a receiver removes can be restored. It returns {model: rows trashed}.
trash_learned = Signal()

# (actor, rounds, data_source): in the transaction of any delete or clear. `data_source` is None for a single round.
rounds_deleting = Signal()

# No arguments: once in each run of the cleanup, whether or not any round has expired.
cleaning_up = Signal()
