"""How a bulk action commits, and which rows it takes."""

import pytest
from django.db import OperationalError, connection
from django.urls import reverse

from memory.memories.services import create_memory
from memory.notes import services
from memory.notes.models import Note
from reflection.signals.services import create_signal
from tests.fixtures.people import pages
from tests.support.forms import open_form

NOTES = "/admin/memory/note/"


@pytest.mark.django_db(transaction=True)
def test_each_row_commits_by_itself_and_a_failure_says_how_far_it_got(owner, monkeypatch):
    ids = [services.create_note(owner, title=title, body="Words").id for title in "ABCD"]
    client, trash, transactions = pages(owner), services.trash_note, []

    def trash_three(actor, *, note_id):
        if len(transactions) == 3:
            raise OperationalError
        with connection.cursor() as cursor:
            transactions.append(cursor.execute("SELECT txid_current()").fetchone())
        trash(actor, note_id=note_id)

    monkeypatch.setattr(services, "trash_note", trash_three)
    form, client.raise_request_exception = open_form(client, NOTES, "action"), False
    failed = form.send(client, action="trash", _selected_action=ids, index=0)
    assert (len(set(transactions)), Note.objects.filter(trashed_at=None).count()) == (3, 1)
    said = failed.text + client.get(NOTES).text
    assert ("Changed: 3." in said, "stopped before its end" in said) == (True, True)


def test_select_all_asks_again_when_other_rows_have_come_to_match(owner, team):
    client, (gone, _kept) = pages(owner), [services.create_note(owner, title=title, body="Words") for title in "AB"]
    form = open_form(client, reverse("admin:memory_note_bulk", query={"bulk": "move", "rows": "all"}))
    services.trash_note(owner, note_id=gone.id)
    services.create_note(owner, title="Diary", body="Private")

    asked = form.send(client, space=team.id)
    assert ("The list changed" in asked.text, "Diary" in asked.text) == (True, True)
    assert not Note.objects.filter(space=team).exists()
    open_form(client, form.page, response=asked).send(client)
    assert Note.objects.filter(space=team).count() == 2


@pytest.mark.parametrize(
    ("address", "action", "create"),
    [
        (NOTES, "trash", lambda actor, text: services.create_note(actor, title=text, body="Words")),
        ("/admin/memory/memory/", "trash", lambda actor, text: create_memory(actor, text=text)),
        ("/admin/reflection/signal/", "dismiss", lambda actor, text: create_signal(actor, text=text)),
    ],
)
def test_select_all_without_a_form_takes_only_the_rows_that_were_counted(owner, address, action, create):
    client, address, first = pages(owner), f"{address}?q=plan", create(owner, "Plan the trip")
    choice = {"action": action, "_selected_action": first.id, "index": 0, "select_across": 1}
    stale = open_form(client, address, "action")
    create(owner, "Plan a party")
    assert "The list changed" in stale.send(client, **choice).text

    fresh = open_form(client, address, "action")
    create(owner, "Call the bank")
    assert "Changed: 2." in client.get(fresh.send(client, **choice).url).text
