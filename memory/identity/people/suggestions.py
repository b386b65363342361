from django.db.models import QuerySet
from django.db.models.functions import Lower

from memory.core.validators import check_storable
from memory.identity import access
from memory.identity.access import Actor
from memory.identity.models import User
from memory.language.folded_search import containing


def suggest_people(actor: Actor, *, query: str = "", deactivated_too: bool = False) -> QuerySet[User]:
    """Matches usernames alone, since only a tenant admin may see email addresses."""
    people = access.colleagues(actor).order_by(Lower("username"), "id")
    people = people if deactivated_too else people.filter(is_active=True)
    return containing(people, check_storable("query", query), ["username"])
