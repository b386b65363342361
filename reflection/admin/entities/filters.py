"""The template library `entities`, which the settings list."""

from django import template

from reflection.entities.models import Relation
from reflection.entities.portraits import Portrait

register = template.Library()


@register.filter
def relation_label(portrait: Portrait) -> str:
    return str(Relation(portrait.relation).label) if portrait.relation else ""
