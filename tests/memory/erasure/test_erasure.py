from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.urls import reverse
from django.utils import timezone

from contexts.history import summaries
from memory.conversations.items import add_items, list_items
from memory.conversations.models import Message, Round, Stream
from memory.conversations.recording import record_round
from memory.erasure import replay, services
from memory.identity.applications.services import create_application
from memory.identity.keys import create_key
from memory.identity.models import User
from memory.identity.spaces.services import create_space
from memory.jobs import runner
from memory.memories.models import Memory
from memory.memories.sharing import share_memory
from memory.memories.verdicts import trash_memory
from memory.notes.models import Note
from memory.notes.services import create_note, trash_note
from memory.suppression.models import Erasure
from memory.transfer.uploads.models import Import
from reflection.profile.models import ProfileLine
from reflection.signals.models import Signal
from tests.fixtures.conversations import say
from tests.fixtures.memories import learn, remember, texts
from tests.fixtures.people import Api, agent, api, pages, person
from tests.memory.erasure.helpers import MARKER, tables_holding
from tests.memory.transfer.imports.helpers import imported, start
from tests.memory.transfer.imports.samples import lines, said
from tests.support.waiting import wait_until

LIKING = f"I prefer {MARKER} tea in the morning."


def test_the_counts_come_first_and_change_nothing(owner, team):
    learn(owner, LIKING)
    memory = Memory.objects.get()
    share_memory(owner, memory_id=memory.id, space=team.id)
    assert ProfileLine.objects.filter(text=LIKING).exists()

    counts = api(owner).get(f"/memories/{memory.id}/erasure").json()
    assert counts == {"users": 0, "notes": 0, "messages": 0, "memories": 2, "signals": 0, "quotes": 1}
    assert (Memory.objects.count(), Erasure.objects.count()) == (2, 0)
    assert api(owner).post(f"/memories/{memory.id}/erase").json() == counts
    assert tables_holding() == []


@pytest.mark.parametrize("text", [LIKING, "我喜欢在早上喝茉莉花茶。"])
def test_an_erased_memory_is_blanked_wherever_it_was_repeated_and_not_learned_again(owner, text):
    sent = [{"role": "user", "content": f"Hello there. {text}", "id": "1"}]
    record_round(owner, messages=sent)
    call = {"type": "tool_use", "id": "c", "name": "remember", "input": {"text": text}}
    record_round(owner, messages=[{"role": "assistant", "content": [call]}], data_source="other")

    services.erase_memory(owner, memory_id=remember(owner, text).id)

    assert tables_holding(text[2:10]) == []
    assert Message.objects.get(role="user").content == "Hello there. [erased]"
    assert not record_round(owner, messages=sent).stored
    learn(owner, text)
    assert not Memory.objects.exists()


def test_a_few_common_words_are_not_blanked_in_other_messages(owner):
    say(owner, "I like tea cakes.")
    services.erase_memory(owner, memory_id=remember(owner, "I like tea").id)
    assert Message.objects.get(role="user").content == "I like tea cakes."


def test_erasing_a_correction_brings_back_what_it_ended(owner):
    remember(owner, "I live in Kyoto.", on=1)
    services.erase_memory(owner, memory_id=remember(owner, "I moved to Osaka.", on=2).id)
    assert texts() == ["I live in Kyoto."]


def test_a_signal_goes_with_its_message_and_a_memory_said_twice_stays(owner):
    learn(owner, f"The {MARKER} lease runs out on 15 March.", "I prefer green tea.", "I prefer green tea.")
    assert Signal.objects.exists()
    first, second, _third = Message.objects.filter(role="user").order_by("sequence")

    assert services.erase_message(owner, message_id=first.id)["signals"] == 1
    assert services.erase_message(owner, message_id=second.id)["memories"] == 0
    assert tables_holding() == []
    assert Memory.objects.get().sources.count() == 1


def test_a_summary_made_while_a_quote_was_erased_is_not_stored(owner, monkeypatch):
    say(owner, LIKING)
    Round.objects.update(summary_due=True)
    memory = remember(owner, LIKING)
    monkeypatch.setattr(
        summaries.extractive, "summarise_round", lambda *_: services.erase_memory(owner, memory_id=memory.id) and LIKING
    )
    summaries._summarise(Round.objects.get())
    assert tables_holding() == []


def test_an_erased_stream_is_not_imported_again_and_keeps_what_was_learned_unless_asked(owner):
    talk = lines(said("I prefer green tea.", "talk"))
    imported(owner, talk)
    runner.run_to_end("reflect")
    stream = Stream.objects.get()

    assert services.count_stream(owner, stream_id=stream.id, learned=True) == {"messages": 1, "memories": 1}
    assert services.erase_stream(owner, stream_id=stream.id) == {"messages": 1}
    assert texts() == ["I prefer green tea."]
    assert imported(owner, talk).messages == 0


def test_emptying_the_trash_takes_only_the_trash_of_the_named_space(owner, team):
    for space in (None, team.id):
        trash_note(owner, note_id=create_note(owner, space=space, body="Old.").id)
    create_note(owner, body="Current.")
    memory = remember(owner, "The shop opens at nine.")
    share_memory(owner, memory_id=memory.id, space=team.id)
    trash_memory(owner, memory_id=memory.id)

    listed = [(each.space.id, each.notes, each.memories) for each in services.list_trash(owner)]
    assert listed == [(owner.user.personal_space_id, 1, 1), (team.id, 1, 0)]
    emptied = api(owner).post("/trash/erase").json()

    assert (emptied["notes"], emptied["memories"]) == (1, 1)
    assert sorted(Note.objects.values_list("body", "space")) == [
        ("Current.", owner.user.personal_space_id),
        ("Old.", team.id),
    ]
    assert Memory.objects.get().space_id == team.id


def test_no_key_erases(owner):
    say(owner)
    note, memory = create_note(owner, body="Plan."), remember(owner, "The shop opens at nine.")
    rows = {"notes": note, "memories": memory, "messages": Message.objects.first(), "streams": Stream.objects.get()}
    paths = ["/trash", f"/users/{owner.user.id}", *(f"/{name}/{row.id}" for name, row in rows.items())]
    client = agent(owner)
    assert {client.post(f"{path}/erase").status_code for path in paths} == {403}


def test_a_space_keeps_an_owner_and_a_tenant_an_admin(owner, teammate, team, tenant_admin, superuser):
    client = api(tenant_admin)
    refusal = client.post(f"/users/{owner.user.id}/erase")
    assert (refusal.status_code, "Team" in refusal.text) == (409, True)
    assert client.post(f"/users/{tenant_admin.user.id}/erase").status_code == 409
    assert client.post(f"/users/{superuser.user.id}/erase").status_code == 403
    assert api(superuser).post(f"/users/{superuser.user.id}/erase").status_code == 409
    assert api(owner).post(f"/users/{teammate.user.id}/erase").status_code == 403


@pytest.fixture
def bot(tenant_admin):
    application = create_application(tenant_admin, name="Bot", idle_expiry_days=30)
    secret = create_key(tenant_admin, name="Bot", scope="delegate", application=application.id).secret
    for name in ("shop/ann", "bob"):
        Api(secret, {"Daybook-User": name}).post("/notes", {"body": f"About {name}"})
    return application, Api(secret)


def test_an_application_exports_and_erases_its_own_users(bot, tenant_admin):
    application, client = bot
    path = f"/applications/{application.id}/users/shop/ann"
    assert client.get(f"{path}/export").getvalue().startswith(b"PK")
    assert api(tenant_admin).get(f"{path}/export").status_code == 403
    assert client.post(f"/users/{tenant_admin.user.id}/erase").status_code == 404
    assert client.get(f"/users/{client.get(path).json()['id']}/erasure").json()["notes"] == 1

    assert client.delete(path).status_code == 204
    assert [client.get(gone).status_code for gone in (path, f"{path}/export")] == [404, 404]
    assert tables_holding("shop/ann") == []
    assert api(tenant_admin).delete(f"/applications/{application.id}").status_code == 204
    assert tables_holding("About bob") == []


def test_only_an_applications_idle_users_expire(bot):
    User.objects.update(last_seen_at=timezone.now() - timedelta(days=31))
    User.objects.filter(external_id="bob").update(last_seen_at=timezone.now() - timedelta(days=29))
    runner.run_to_end("expire-users")
    assert sorted(user.name for user in User.objects.all()) == ["bob", "tenant-admin"]


def test_each_page_asks_with_counts_before_it_erases(owner, team):
    say(owner)
    say(owner, data_source="other")
    note, memory = create_note(owner, body="Plan."), remember(owner, "The shop opens at nine.")
    trash_note(owner, note_id=create_note(owner, body="Old.").id)
    client = pages(owner)
    assert "Notes: 1. Memories: 0." in client.get(reverse("admin:your_data")).text
    for name, row, label in [
        ("memory", memory, "Memories"),
        ("note", note, "Notes"),
        ("trash", owner.user.personal_space, "Notes"),
        ("message", Message.objects.filter(thread__stream__data_source="unknown").first(), "Messages"),
        ("stream", Stream.objects.get(data_source="other"), "Messages"),
        ("space", team, "be undone"),
        ("user", owner.user, "your account"),
    ]:
        address = reverse(f"admin:{name}_erase", args=[row.id])
        assert label in client.get(address).text.partition("<main")[2]
        assert client.post(address, follow=True).status_code == 200
        assert type(row).objects.filter(id=row.id).exists() == (name == "trash")


def test_erasures_made_since_a_backup_are_repeated_over_it(owner, teammate, team, tmp_path):
    learn(owner, LIKING, f"Where is locker {MARKER} 7?")
    say(owner, f"Hello. I keep {MARKER} bees on the roof.", data_source="garden")
    say(owner, MARKER, data_source="cleared")
    note = create_note(owner, body=MARKER)
    create_note(owner, space=team.id, body=f"{MARKER} for all")
    create_note(teammate, body=f"{MARKER} of mine")
    log = tmp_path / "log.jsonl"

    # Rolling back stands in for restoring a backup made here.
    with transaction.atomic():
        services.erase_memory(owner, memory_id=Memory.objects.get(text=LIKING).id)
        services.erase_memory(owner, memory_id=remember(owner, f"I keep {MARKER} bees on the roof.").id)
        services.erase_message(owner, message_id=Message.objects.get(content__contains="locker").id)
        services.erase_stream(owner, stream_id=Stream.objects.get(data_source="cleared").id)
        services.erase_note(owner, note_id=note.id)
        services.erase_space(owner, space=team.id)
        services.erase_user(teammate, user_id=teammate.user.id)
        entries = set(Erasure.objects.values_list("id", flat=True))
        replay.save_log(log)
        transaction.set_rollback(True)
    replay.save_log(log)  # A restore that died is run again.
    assert MARKER not in log.read_text()
    assert tables_holding()

    assert replay.replay_log(log) == 8
    assert tables_holding() == []
    assert Message.objects.filter(content="Hello. [erased]").exists()
    assert set(Erasure.objects.values_list("id", flat=True)) == entries
    assert api(owner).post("/memories", {"text": f"I keep {MARKER} bees on the roof."}).status_code == 409


def test_another_memory_of_the_same_expired_sentence_loses_its_quote(owner):
    erased, sibling = remember(owner, LIKING, on=1), remember(owner, "The shop opens at nine.", on=1)
    sibling.sources.update(quote=f"{LIKING} We open at nine.")
    services.erase_memory(owner, memory_id=erased.id)
    assert sibling.sources.get().quote == "[erased] We open at nine."


def think(actor, thought, question="What shall I drink?"):
    reasoning = {"type": "reasoning", "id": "r1", "summary": [{"type": "summary_text", "text": thought}]}
    add_items(actor, items=[{"role": "user", "content": question}, reasoning, {"role": "assistant", "content": "Tea."}])


@pytest.mark.parametrize("kind", ["memory", "message"])
def test_reasoning_that_quotes_erased_words_in_another_round_goes(owner, kind):
    liking = f'I prefer "{MARKER}" tea in the morning.'
    learn(owner, f"Hello there. {liking}", data_source="elsewhere")
    think(owner, f"They said: {liking}")
    think(owner, "Nothing to go by.", "And tomorrow?")

    if kind == "memory":
        services.erase_memory(owner, memory_id=Memory.objects.get().id)
    else:
        services.erase_message(owner, message_id=Message.objects.get(content__contains=MARKER).id)

    assert tables_holding() == []
    left = [item.get("content") or item["type"] for item in list_items(owner)]
    assert left == ["What shall I drink?", "Tea.", "And tomorrow?", "reasoning", "Tea."]


def test_a_restore_drops_reasoning_whose_memory_is_newer_than_the_backup(owner, tmp_path):
    think(owner, LIKING)
    with transaction.atomic():
        services.erase_memory(owner, memory_id=remember(owner, LIKING).id)
        replay.save_log(tmp_path / "log.jsonl")
        transaction.set_rollback(True)
    replay.replay_log(tmp_path / "log.jsonl")
    assert tables_holding() == []


def test_a_restore_clears_a_stream_whose_only_owner_in_the_backup_was_erased(owner, tmp_path):
    space = create_space(owner, name="Team", slug="team")
    imported(owner, lines(said(MARKER)), space=space.id)
    with transaction.atomic():
        heir = person("heir")
        space.memberships.create(user=heir.user, role="owner")
        services.erase_user(owner, user_id=owner.user.id)
        services.erase_stream(heir, stream_id=Stream.objects.get().id)
        replay.save_log(tmp_path / "log.jsonl")
        transaction.set_rollback(True)
    assert replay.replay_log(tmp_path / "log.jsonl") == 2
    assert (tables_holding(), User.objects.count()) == ([], 0)


@pytest.mark.parametrize("kind", ["space", "stream", "message"])
def test_an_erasure_waits_for_an_imports_batch_without_taking_the_stream_that_it_needs(transactional_db, kind):
    owner = person("owner")
    space = create_space(owner, name="Team", slug="team")
    imported(owner, lines(said("One")), space=space.id)
    upload = start(owner, lines(said("Two")), space=space.id)
    Import.objects.update(errors=[{"place": "line 1", "message": "One"}])
    target = {
        "space": {"space": space.id},
        "stream": {"stream_id": Stream.objects.get().id},
        "message": {"message_id": Message.objects.get().id},
    }

    def erase():
        try:
            getattr(services, f"erase_{kind}")(owner, **target[kind])
        finally:
            connection.close()

    def is_waiting():
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1 FROM pg_locks WHERE NOT granted AND pg_backend_pid() = ANY(pg_blocking_pids(pid))")
            return cursor.rowcount

    with ThreadPoolExecutor(1) as pool, transaction.atomic():
        Import.objects.select_for_update(no_key=True).get(id=upload.id)
        erasing = pool.submit(erase)
        wait_until(is_waiting)
        Stream.objects.select_for_update(no_key=True, nowait=True).get()
    erasing.result()
    assert not Message.objects.exists()
