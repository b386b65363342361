"""What the sweep of every form can't tell: the words of a refusal, secrets, logins and parallel sends."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from django.db import transaction
from django.test import Client
from django.urls import reverse

from memory.admin.base import tickets
from memory.identity import idempotency
from memory.identity.accounts.offboarding import offboard
from memory.identity.models import AgentKey, Space, StoredReply, User
from memory.identity.people.services import update_user
from memory.identity.spaces.members import remove_member
from memory.identity.spaces.services import update_space
from memory.memories.models import Memory
from memory.memories.services import create_memory, update_memory
from memory.notes.models import Note
from memory.notes.services import create_note, trash_note, update_note
from tests.fixtures.people import PASSWORD, pages
from tests.support.forms import open_form
from tests.support.waiting import elsewhere, is_anyone_waiting, wait_until

ADD_NOTE = "/admin/memory/note/add/"


def edit_form(client, note):
    return open_form(client, reverse("admin:note_edit", args=[note.id]))


def test_a_conflict_shows_both_values_and_saving_again_keeps_the_other_fields(owner, teammate, team):
    note, client = create_note(owner, space=team.id, title="Plan", body="Old"), pages(owner)
    form = edit_form(client, note)
    update_note(teammate, note_id=note.id, version=note.version, title="Their title", body="Their words")

    conflict = form.send(client, body="My words")
    assert conflict.status_code == 409
    assert [vars(each) for each in conflict.context["conflicts"]] == [
        {"label": "Text", "theirs": "Their words", "yours": "My words"}
    ]
    assert open_form(client, form.page, response=conflict).send(client).status_code == 302
    note.refresh_from_db()
    assert (note.title, note.body) == ("Their title", "My words")


def test_text_that_starts_with_an_empty_line_is_not_changed_by_being_shown(owner):
    note, client = create_note(owner, title="Plan", body="\nOne\nTwo"), pages(owner)
    form = edit_form(client, note)
    update_note(owner, note_id=note.id, body="Newer")
    assert form.send(client, title="Renamed").status_code == 302
    assert Note.objects.values_list("title", "body").get() == ("Renamed", "Newer")


def test_a_form_from_before_an_offboarding_does_not_undo_it(tenant_admin, teammate):
    update_user(tenant_admin, user_id=teammate.user.id, is_tenant_admin=True)
    client = pages(tenant_admin)
    form = open_form(client, reverse("admin:person", args=[teammate.user.id]))
    offboard(tenant_admin, user_id=teammate.user.id, erase_after_days=30)
    assert form.send(client, email="new@example.com").status_code == 302
    user = User.objects.get(id=teammate.user.id)
    assert (user.email, user.is_active, user.is_tenant_admin) == ("new@example.com", False, False)
    assert user.erase_at


@pytest.mark.django_db(transaction=True)
def test_a_change_that_commits_while_a_form_is_checked_is_a_conflict(owner, team):
    client = pages(owner)
    form = open_form(client, reverse("admin:space_settings", args=[team.id]))
    with ThreadPoolExecutor() as pool, transaction.atomic():
        update_space(owner, space=team.id, retention_days=900)
        sent = elsewhere(pool, lambda: form.send(client, retention_days="7"))
        wait_until(is_anyone_waiting)
    assert sent.result().status_code == 409
    assert Space.objects.get(id=team.id).retention_days == 900


@pytest.mark.django_db(transaction=True)
def test_two_sends_at_once_make_one_note(owner):
    first, second = pages(owner), pages(owner)
    form = open_form(first, ADD_NOTE)
    with ThreadPoolExecutor() as pool, transaction.atomic():
        address = form.send(first, body="Once").url
        twin = elsewhere(pool, lambda: form.send(second, body="Once"))
        wait_until(is_anyone_waiting)
    assert (twin.result().url, Note.objects.count()) == (address, 1)


def test_a_refused_send_leaves_the_ticket_good_and_other_values_ask_first(owner):
    client = pages(owner)
    form = open_form(client, ADD_NOTE)
    assert "First" in form.send(client, body="First", path="../out.md").text
    assert form.send(client, body="First").status_code == 302

    asked = form.send(client, body="Second")
    assert (asked.status_code, Note.objects.count()) == (409, 1)
    open_form(client, ADD_NOTE, response=asked).send(client)
    assert sorted(Note.objects.values_list("body", flat=True)) == ["First", "Second"]


def test_a_key_is_made_once_and_its_secret_is_not_stored(owner):
    client = pages(owner)
    form = open_form(client, reverse("admin:key_add"))
    secret = form.send(client, name="Laptop").context["new"].secret
    again = client.get(form.send(client, name="Laptop").url).text
    assert "shown once" in again
    assert secret not in again + StoredReply.objects.get().reply
    assert AgentKey.objects.count() == 1


@pytest.mark.parametrize("loss", ["trashed", "rights"])
def test_the_text_is_shown_when_its_note_is_out_of_reach(owner, teammate, team, loss):
    note, client = create_note(owner, space=team.id, body="Old"), pages(teammate)
    form = edit_form(client, note)
    trash_note(owner, note_id=note.id) if loss == "trashed" else remove_member(
        owner, space=team.id, username="teammate"
    )
    refused = form.send(client, body="An hour's <work>")
    assert refused.status_code == 404
    assert ("Text", "An hour's <work>") in refused.context["typed"]
    assert "&lt;work&gt;" in refused.text


def test_a_post_without_its_own_ticket_is_refused_and_cannot_be_sent_on(owner, teammate):
    client = pages(owner)
    bare = Client.post(client, ADD_NOTE, {"body": "My words", "new_password": "hunter2hunter2"})
    assert (bare.status_code, "My words" in bare.text, "hunter2" in bare.text) == (400, True, False)
    anothers = open_form(pages(teammate), ADD_NOTE).send(client, body="Their words")
    assert (anothers.status_code, "Their words" in anothers.text) == (400, False)
    assert "Send it now" not in bare.text + anothers.text
    assert not Note.objects.exists()


def test_a_ticket_older_than_the_record_of_its_use_asks_first(owner):
    client = pages(owner)
    old = replace(tickets.Ticket(str(owner.user.id), ADD_NOTE), issued=0)
    asked = open_form(client, ADD_NOTE).send(client, body="Late", ticket=old.signed())
    assert (asked.status_code, Note.objects.count()) == (409, 0)
    assert open_form(client, ADD_NOTE, response=asked).send(client).status_code == 302


def test_a_new_csrf_token_costs_one_click_and_never_repeats_a_password(owner):
    client = pages(owner)
    client.handler.enforce_csrf_checks = True
    note, password = open_form(client, ADD_NOTE), open_form(client, reverse("admin:password_change"))
    client.cookies["csrftoken"] = "a" * 32

    assert open_form(client, ADD_NOTE, response=note.send(client, body="Kept")).send(client).status_code == 302
    assert Note.objects.get().body == "Kept"
    refused = password.send(client, current_password=PASSWORD, new_password="another long one").text
    assert (PASSWORD in refused, "another long one" in refused, "Send it now" in refused) == (False, False, False)


def test_an_error_names_a_field_by_its_label(owner):
    client = pages(owner)
    refused = open_form(client, reverse("admin:context"), "tokens").send(client, tokens="-1")
    assert refused.context["title"].startswith("Tokens: ")
    assert ("Tokens", "-1") in refused.context["typed"]


def test_saving_over_one_field_of_a_small_form_keeps_the_other(owner):
    client, address = pages(owner), reverse("admin:context")
    mine, theirs = open_form(client, address, "tokens"), open_form(client, address, "tokens")
    theirs.send(client, tokens="3001", items="7")
    conflict = mine.send(client, tokens="3002")
    assert [each.label for each in conflict.context["conflicts"]] == ["Tokens"]
    open_form(client, address, response=conflict).send(client)
    shown = open_form(client, address, "tokens").data
    assert (shown["tokens"], shown["items"]) == (["3002"], ["7"])


def test_save_and_accept_does_not_accept_words_that_were_not_shown(owner):
    memory, client = create_memory(owner, text="I like tea."), pages(owner)
    form = open_form(client, reverse("admin:review_edit", args=[memory.id]))
    update_memory(owner, memory_id=memory.id, text="I like gin.")
    Memory.objects.update(status=Memory.Status.PENDING)
    conflict = form.send(client)
    assert [(each.theirs, each.yours) for each in conflict.context["conflicts"]] == [("I like gin.", "I like tea.")]
    assert Memory.objects.get().status == Memory.Status.PENDING
    open_form(client, form.page, response=conflict).send(client)
    assert Memory.objects.values_list("text", "status").get() == ("I like tea.", Memory.Status.ACCEPTED)


@pytest.mark.parametrize("email", ["mine@example.com", "not an address"])
def test_a_form_that_comes_back_asks_for_its_password_again(tenant_admin, teammate, email):
    client = pages(tenant_admin)
    form = open_form(client, reverse("admin:person", args=[teammate.user.id]))
    if "@" in email:
        update_user(tenant_admin, user_id=teammate.user.id, email="theirs@example.com")
    assert "Type it again" not in form.send(client, email=email).text
    again = form.send(client, email=email, password="another long one").text
    assert ("Type it again" in again, "another long one" in again) == (True, False)


def test_a_save_that_is_rolled_back_is_not_announced(owner, monkeypatch):
    note, client = create_note(owner, body="Old"), pages(owner)
    form, client.raise_request_exception = edit_form(client, note), False
    monkeypatch.setattr(idempotency, "_KEEP", "SELECT 1 / 0")
    failed = form.send(client, body="New")
    assert (failed.status_code >= 500, Note.objects.get().body) == (True, "Old")
    assert "was saved" not in failed.text + client.get(form.page).text
