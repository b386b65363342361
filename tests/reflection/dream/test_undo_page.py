from django.urls import reverse

from tests.fixtures.memories import texts
from tests.fixtures.people import pages
from tests.reflection.dream.helpers import FALCON, decide, dream, results
from tests.support.forms import open_form


def test_undo_on_the_runs_page_brings_back_the_originals_of_a_trashed_merge(owner):
    decide(owner, *FALCON)
    run, client = dream(owner), pages(owner)
    client.post(reverse("admin:memory", args=[results().get().id]), {"act": "trash"})
    assert texts() == []
    open_form(client, reverse("admin:dream", args=[run.id])).send(client)
    assert texts() == sorted(FALCON)
