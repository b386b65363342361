import re

from django.utils.translation import gettext as _

from memory.core.errors import Invalid
from memory.identity.access import as_uuid

SLUG_LENGTH = 64


def check_slug(slug: str, *, field: str = "slug") -> str:
    # A reference is an id or a slug, so a slug must never read as an id.
    if not re.fullmatch(rf"[-\w]{{1,{SLUG_LENGTH}}}", slug) or as_uuid(slug):
        raise Invalid(field, _("Use up to 64 letters, digits, hyphens and underscores, and not the form of an id."))
    return slug
