"""This module deletes rows and their dependants inside the database. Django's own `delete` reads every row first."""

from typing import Any

from django.db.models import CASCADE, DO_NOTHING, SET_NULL, Model, QuerySet
from django.db.models.deletion import get_candidate_relations_to_delete


def delete(rows: QuerySet[Any]) -> None:
    """`rows` must not be chosen by a table that depends on them, since those go first. No signal is sent."""
    _delete(rows.order_by(), above=())


def _delete(rows: QuerySet[Any], *, above: tuple[type[Model], ...]) -> None:
    if not rows.exists():
        return
    if rows.model in above:
        rows.delete()  # The chain has an unknown depth, which only reading the rows can follow.
        return
    relations: list[Any] = list(get_candidate_relations_to_delete(rows.model._meta))
    for relation in sorted(relations, key=lambda relation: relation.on_delete is not CASCADE):
        dependants = relation.related_model._base_manager.filter(**{f"{relation.field.name}__in": rows})
        if relation.on_delete is CASCADE:
            _delete(dependants.order_by(), above=(*above, rows.model))
        elif relation.on_delete is SET_NULL:
            dependants.update(**{relation.field.name: None})
        elif relation.on_delete is not DO_NOTHING:
            raise TypeError(f"{relation.field} must cascade or become null, or it would block an erasure.")
    rows._raw_delete(rows.db)
