from datetime import timedelta
from importlib import import_module

import pytest
from django.apps import apps

from memory.conversations.models import Message, Round
from memory.identity.spaces.projects import create_project
from reflection.signals.models import Signal, SignalSource
from reflection.signals.services import create_signal, dismiss_signal, today
from tests.contexts.helpers import handed, memory, start
from tests.fixtures.conversations import say
from tests.fixtures.memories import learn
from tests.fixtures.people import api
from tests.memory.transfer.exports.helpers import export, files_of, records, zipped
from tests.memory.transfer.imports.helpers import imported

TAX = "The tax return is due tomorrow."


def coming(actor, **filters):
    items = handed(actor, "/context", query="volcano", conversation="new", **filters)["items"]
    return sorted(Signal.objects.get(id=item["id"]).text for item in items if item["kind"] == "signal")


@pytest.mark.parametrize("text", [TAX, "报销单明天之前必须交。", "見積書の締め切りは明日です。"])
def test_a_call_that_names_a_source_gets_no_other_sources_signals(owner, text):
    learn(owner, text, data_source="hr")
    create_signal(owner, text="Buy milk.")
    for _state in ("with its round", "after its round"):
        assert coming(owner, data_source="sales") == coming(owner, data_source="unknown") == ["Buy milk."]
        assert coming(owner, data_source="hr") == coming(owner) == ["Buy milk.", text]
        Round.objects.all().delete()
    assert len(start(owner)["signals"]) == 2


def test_a_mention_in_another_source_neither_rewords_nor_moves_a_signal(owner):
    learn(owner, TAX, data_source="sales")
    moved = "The secret tax return deadline has moved to the day after tomorrow."
    learn(owner, moved, data_source="hr")
    assert (coming(owner, data_source="sales"), coming(owner, data_source="hr")) == ([TAX], [moved])


def test_what_was_dismissed_in_one_source_does_not_return_through_another(owner):
    learn(owner, TAX, data_source="sales")
    dismiss_signal(owner, signal_id=Signal.objects.get().id)
    learn(owner, TAX, data_source="hr")
    assert (coming(owner), SignalSource.objects.count()) == ([], 1)


def test_a_call_that_names_a_project_gets_no_other_projects_signals(owner, site_project):
    hobby = create_project(owner, path="hobby")
    learn(owner, TAX, project=site_project.id)
    assert (coming(owner, project=site_project.id), coming(owner, project=hobby.id)) == ([TAX], [])
    assert [len(start(owner, project=project)["signals"]) for project in (None, site_project.id, hobby.id)] == [1, 1, 0]


def test_a_signal_is_written_for_a_source_and_listed_by_it(owner):
    client = api(owner)
    made = client.post("/signals", {"text": "Call the bank.", "data_source": "hr"}).json()
    assert (made["data_source"], coming(owner, data_source="sales")) == ("hr", [])
    assert [len(client.get(f"/signals?data_source={name}").json()["results"]) for name in ("hr", "sales")] == [1, 0]
    client.patch(f"/signals/{made['id']}", {"data_source": ""})
    assert coming(owner, data_source="sales") == ["Call the bank."]


def stored_without_scope(actor):
    """One merged from two sources, two whose rounds have gone, and one written by hand."""

    def signal(*texts_and_sources):
        for text, source in texts_and_sources:
            say(actor, text, data_source=source)
        said = [Message.objects.get(content=text) for text, _source in texts_and_sources]
        due = today(actor) + timedelta(1)
        row = Signal.objects.create(space=said[0].space, kind="risk", text=said[-1].content, at=said[-1].at, due=due)
        SignalSource.objects.bulk_create(
            SignalSource(signal=row, message=each, quote=each.content, at=each.at, due=due) for each in said
        )
        Signal.objects.filter(id=row.id).update(created_at=row.created_at + timedelta(seconds=1))
        return said[-1]

    signal(("The audit is near.", "sales"), ("The salary audit is near.", "hr"))
    backed, lone = signal(("I will sign the lease.", "hr")), signal(("Stock may be low.", "hr"))
    memory(actor, backed.content, said_in=backed, kind="commitment", data_source="hr")
    Round.objects.filter(id__in=[backed.round_id, lone.round_id]).delete()
    create_signal(actor, text="Buy milk.")


def assert_placed(actor):
    assert coming(actor, data_source="sales") == ["Buy milk.", "The audit is near."]
    assert coming(actor, data_source="hr") == ["Buy milk.", "I will sign the lease.", "The salary audit is near."]
    assert "Stock may be low." in coming(actor)


def test_signals_of_an_export_that_names_no_sources_are_placed(owner, outsider):
    stored_without_scope(owner)
    files = files_of(export(owner))
    bare = [{name: row[name] for name in row.keys() - {"data_source", "project"}} for row in records(files, "signal")]
    imported(outsider, zipped(files, signal=bare))
    assert_placed(outsider)


def test_the_migration_places_stored_signals(owner):
    stored_without_scope(owner)
    import_module("reflection.migrations.0003_place_signals").place_signals(apps, None)
    assert_placed(owner)
