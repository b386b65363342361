import io
import json
import zipfile
from datetime import date, timedelta

from django.utils import timezone

from contexts.curation import budgets, pins, ranking, sets
from memory.identity.people.services import update_me
from memory.identity.spaces.projects import create_project
from memory.identity.spaces.services import update_space
from memory.memories import verdicts
from memory.memories.categories.services import set_muted
from memory.notes.services import create_note, trash_note, update_note
from memory.transfer.exports.services import export_own
from reflection.entities.services import update_entity
from reflection.profile.services import add_line
from reflection.rules.services import set_learning_rule
from reflection.signals.services import create_signal
from tests.fixtures.conversations import say
from tests.fixtures.entities import ANA, fill_field, link, subject
from tests.fixtures.episodes import FAULT, talk
from tests.fixtures.memories import learn, remember
from tests.memory.transfer.imports.helpers import imported
from tests.memory.transfer.imports.samples import lines, said
from tests.reflection.dream.helpers import decide, dream


def furnish(actor):
    """A fictional tea shop, with some of everything."""
    update_me(actor, timezone="Asia/Tokyo")
    update_space(actor, space="personal", retention_days=None, glossary={"sencha": ["煎茶"]})
    project = create_project(actor, path="shop")
    plan = create_note(actor, path="shop/plan.md", body="---\ntags: [tea]\n---\nOpen at nine. [[茶单]]")
    update_note(actor, note_id=plan.id, body="Open at ten. [[茶单]]", version=1)
    menu = create_note(
        actor, path="茶单.md", body="龙井\r\n煎茶\n", metadata={"id": "6f1c2a9e-0000-4000-8000-000000000000"}
    )
    trash_note(actor, note_id=create_note(actor, body="An old idea.").id)
    pins.pin_note(actor, scope="personal", note=menu.id)
    pins.pin_note(actor, scope=project.id, note=plan.id)
    opening = sets.create_set(actor, name="Opening", notes=[plan.id, menu.id])
    sets.attach_set(actor, context_set_id=opening.id, scope="personal")
    ranking.set_ranking(actor, scope="personal", order=[opening.id, menu.id])
    budgets.set_budget(actor, scope=project.id, tokens=5000)

    say(actor, at=timezone.now() - timedelta(days=60), data_source="sales", project=project.id)
    imported(actor, lines(said("Good morning.", "talk")))
    learn(actor, "I prefer short reports.", "The lease runs out on 15 March.")
    talk(actor, FAULT, conversation="backup")
    remember(actor, "I live in Kyoto.", on=1)
    remember(actor, "I moved to Osaka.", on=2)
    set_muted(
        actor, category_id=remember(actor, "I am allergic to peanuts.", category="health").category_id, muted=True
    )
    verdicts.reject_memory(actor, memory_id=remember(actor, "The shop sells coffee.").id)
    decide(actor, "For the spring fair we decided to hire 2 tents.", "For the spring fair we decided to rent Pier 9.")
    dream(actor)
    create_signal(actor, text="Order more matcha.", due=date(2999, 1, 1))
    ana = subject(actor, "My sister Ana keeps the books.", ANA)
    link(create_signal(actor, text="Pay my sister Ana."), ANA)
    update_entity(actor, entity_id=ana, name="Ana Silva", aliases=["安娜"], relation="")
    fill_field(remember(actor, "I work as a tea merchant."), job="tea merchant")
    add_line(actor, section="explicit", text="Runs a tea shop.")
    set_learning_rule(actor, data_source="sales", purpose="Sales questions")


def export(actor):
    return b"".join(export_own(actor).chunks)


def files_of(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {name: archive.read(name).decode() for name in archive.namelist()}


def records(files, table):
    return [json.loads(line) for line in files[f"data/{table}.jsonl"].splitlines()]


def zipped(files, **tables):
    """With these tables' rows in place of their own."""
    files = files | {f"data/{name}.jsonl": "\n".join(map(json.dumps, rows)) for name, rows in tables.items()}
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return data.getvalue()
