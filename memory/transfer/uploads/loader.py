from collections.abc import Collection, Iterable
from dataclasses import dataclass
from uuid import UUID, uuid5

from django.db.models import Exists, OuterRef, QuerySet

from memory.conversations.models import Round
from memory.core.base_models import Row
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.models import Space
from memory.transfer.uploads.models import Alias, Import


@dataclass(frozen=True)
class Loader:
    """A loader maps the ids in Daybook's own export to the rows of the personal space that it is imported into."""

    actor: Actor
    upload: Import

    @property
    def space(self) -> Space:
        return self.upload.space

    @property
    def aliases(self) -> QuerySet[Alias]:
        """Returns this import's aliases, and those of any import that was stopped before its end."""
        running = Import.objects.filter(finished_at=None).exclude(id=self.upload.id)
        return Alias.objects.filter(upload__space=self.space).exclude(upload__in=running)

    def new_id(self, exported_id: UUID) -> UUID:
        """The new id is the same in each import, and a file can't choose it."""
        return uuid5(self.space.id, str(exported_id))

    def rows(self, model: type[access.R]) -> QuerySet[access.R]:
        return model._default_manager.filter(**{model.space_path: self.space.id})

    def added_rows(self, model: type[access.R]) -> QuerySet[access.R]:
        added = self.aliases.filter(table=model.__name__.lower(), added=True)
        return self.rows(model).filter(id__in=added.values("row_id"))

    def added(self, ids: Iterable[UUID]) -> set[UUID]:
        """Returns those of the ids whose rows came with the export, and weren't here before it."""
        found = self.aliases.filter(added=True, row_id__in=set(ids)).values_list("row_id", flat=True)
        return set(filter(None, found))

    def resolve(self, model: type[Row], exported_ids: Collection[UUID]) -> dict[UUID, UUID]:
        aliases = self.upload.aliases.filter(table=model.__name__.lower(), exported_id__in=exported_ids)
        found = {exported: row for exported, row in aliases.values_list("exported_id", "row_id") if row}
        existing = set(self.rows(model).filter(id__in=found.values()).values_list("id", flat=True))
        return {exported: row for exported, row in found.items() if row in existing}


def fully_loaded(rounds: QuerySet[Round]) -> QuerySet[Round]:
    """Leaves out the rounds of an export that is being read, whose messages and memories come later in the file."""
    loading = Alias.objects.filter(table="round", added=True, upload__finished_at=None, row_id=OuterRef("id"))
    return rounds.filter(~Exists(loading))
