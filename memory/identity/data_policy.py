"""A data policy says how a model's rows are erased and exported. `config.wiring.data_policies` lists them."""

from dataclasses import dataclass

from django.db.models import Model, Q


@dataclass(frozen=True)
class DataPolicy:
    model: type[Model]
    # A chain of cascading foreign keys that ends at a space, a user or a tenant, such as "note__space". It is blank
    # for a model that holds nobody's data.
    erased_with: str
    left_out_of_export: str = ""  # Why its rows don't go into their owner's export, if they don't.
    left_out_of_import: str = ""  # Why they don't come back from it, if they don't.
    counted_as: str = ""  # The figure that they add to when an erasure is confirmed.
    in_trash: Q | None = None  # Rows that match go when their space's trash is emptied.


policies: dict[type[Model], DataPolicy] = {}
