import pytest

from memory.core.errors import Invalid
from memory.identity.models import User
from memory.identity.people.services import update_me
from tests.fixtures.people import person
from tests.memory.transfer.exports.helpers import export
from tests.memory.transfer.imports.helpers import imported


def language_of(actor):
    return User.objects.get(id=actor.user.id).language


def test_a_language_is_chosen_and_given_up(owner):
    update_me(owner, language="ja")
    update_me(owner, email="owner@example.com")
    with pytest.raises(Invalid):
        update_me(owner, language="tlh")
    assert language_of(owner) == "ja"
    update_me(owner, language="")
    assert language_of(owner) == ""


def test_an_export_brings_the_language_to_whoever_has_chosen_none(owner, teammate):
    decided = person("decided")
    update_me(owner, language="ja")
    update_me(decided, language="en")
    for actor in (teammate, decided):
        imported(actor, export(owner))
    assert (language_of(teammate), language_of(decided)) == ("ja", "en")
