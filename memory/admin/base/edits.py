"""Finds what a person changed in an edit form, and which of those fields someone else changed meanwhile."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

from django import forms
from django.core.exceptions import ObjectDoesNotExist
from django.db import transaction
from django.db.models import Model, QuerySet
from django.utils.datastructures import MultiValueDict
from django.utils.translation import gettext as _

from memory.admin.base.sending import SendAgain
from memory.admin.base.tickets import as_sent, digest
from memory.core.errors import NotFound
from memory.notes import diffs

Lock = Model | QuerySet[Any] | AbstractContextManager[Any]


@dataclass(frozen=True)
class FieldConflict:
    label: str
    theirs: str
    yours: str

    @property
    def changes(self) -> list[diffs.Line]:
        return diffs.compare(self.theirs, self.yours) if "\n" in self.theirs.strip() else []


@dataclass(frozen=True)
class Edit:
    data: MultiValueDict[str, Any]  # What the person changed, over what is stored now.
    changed: list[str]
    conflicts: list[FieldConflict]
    seen: dict[str, str]  # The digests of what the person has seen, once they are shown the conflicts.


class Stale(SendAgain):
    def __init__(self, conflicts: list[FieldConflict], digests: dict[str, str]) -> None:
        super().__init__(_("Not saved: this changed after you opened the form."))
        self.conflicts, self.digests = conflicts, digests


@contextmanager
def holding(locks: Iterable[Lock]) -> Iterator[None]:
    """Keeps other writers out between the check for conflicts and the write. A row is read again as it is locked.

    Give the locks that the service takes, in its order.
    """
    with transaction.atomic(), ExitStack() as stack:
        for lock in locks:
            if isinstance(lock, QuerySet):
                list(lock.select_for_update(no_key=True))
            elif isinstance(lock, Model):
                try:
                    lock.refresh_from_db(from_queryset=lock._meta.base_manager.select_for_update(no_key=True))
                except ObjectDoesNotExist:
                    raise NotFound(lock._meta.verbose_name or "") from None
            else:
                stack.enter_context(lock)
        yield


def compare(sent: forms.Form, seen: dict[str, str], approves: Collection[str] = ()) -> Edit:
    """`sent` is bound to the request, and starts from what is stored now. `seen` has the digests of its ticket."""
    edit = Edit(MultiValueDict(), [], [], dict(seen))
    for field in sent:
        stored, typed = _stored(field), field.data
        was_offered = field.name in seen or field.name in sent.data
        is_meant = field.name in approves or digest(typed) != seen.get(field.name)
        is_changed = was_offered and is_meant and digest(typed) != digest(stored)
        if is_changed:
            edit.changed.append(field.name)
            if seen.get(field.name) not in (None, digest(stored)):
                edit.seen[field.name] = digest(stored)
                edit.conflicts.append(
                    FieldConflict(str(field.label), _in_words(field, stored), _in_words(field, typed))
                )
        value = as_sent(typed if is_changed else stored)
        edit.data.setlist(field.name, value if isinstance(value, list) else [value])
    return edit


def digests_of(form: forms.Form) -> dict[str, str]:
    return {field.name: digest(_stored(field)) for field in form if not (is_secret(field) or field.is_hidden)}


def is_secret(field: forms.BoundField) -> bool:
    return isinstance(field.field.widget, forms.PasswordInput | forms.FileInput)


def _stored(field: forms.BoundField) -> Any:
    """Returns the initial value as the page shows it, which leaves out what isn't among the choices."""
    value = field.field.prepare_value(field.initial)
    if isinstance(field.field, forms.MultipleChoiceField):
        return [each for each in value or () if field.field.valid_value(each)]
    return value


def _in_words(field: forms.BoundField, value: Any) -> str:
    if isinstance(field.field, forms.BooleanField):
        return _("Yes") if value else _("No")
    names = {str(key): str(name) for key, name in getattr(field.field, "choices", ())}
    sent = as_sent(value)
    return ", ".join(names.get(each, each) for each in (sent if isinstance(sent, list) else [sent]))
