import shutil
from datetime import UTC, datetime

import pytest

from memory.identity.spaces import projects
from memory.identity.spaces.services import update_space
from memory.memories import suppression, verdicts
from memory.memories.categories.services import set_muted
from memory.memories.models import Category
from memory.memories.services import create_memory, list_memories, update_memory
from memory.notes import services as notes
from memory.transfer.vaults.files import is_vault_file
from memory.transfer.vaults.importing import Imported, import_files
from tests.memory.transfer.vaults.conftest import Desk

AT = datetime(2026, 3, 2, 8, 15, tzinfo=UTC)
TEA = "memory/tea.md"
MARK = "work/site/.daybook-project"


def texts(actor, **filters):
    return sorted(memory.text for memory in list_memories(actor, **filters))


def everything(actor):
    fields = ("text", "kind", "at", "kept", "data_source", "speaker", "own", "metadata")
    return {
        "notes": sorted((note.path, note.title, note.tags, note.body) for note in notes.list_notes(actor)),
        "muted": set(Category.objects.filter(space=actor.user.personal_space, muted=True).values_list("name")),
        "projects": [(project.path, project.name) for project in projects.list_projects(actor)],
        "memories": sorted(list_memories(actor).values_list(*fields, "category__name", "project__path"), key=str),
    }


@pytest.fixture
def sencha(desk):
    desk.write("note.md", "A note.")
    memory = create_memory(desk.actor, text="I drink sencha every morning.", kind="preference", category="tea", at=AT)
    create_memory(desk.actor, text="The kettle holds two litres.", kind="fact", category="tea", at=AT)
    desk.sync()
    return memory


@pytest.fixture
def curated(desk, sencha):
    actor = desk.actor
    project = projects.create_project(actor, path="work/site", name="Site: 新しい")
    notes.create_note(actor, path="work/site/brief", body="Brief.", tags=["always-load"])
    notes.create_note(actor, path="memory/2026-03-02", body="- An ordinary note.")
    awkward = "Two lines:\n\n- with a list <!-- {} --> 茶"
    for place in ({"project": project.id}, {"data_source": "a-->b", "metadata": {"z": 1, "a": "x"}}):
        create_memory(actor, text=awkward, kind="decision", category="a/b", at=AT, **place)
    create_memory(actor, text="I keep bees.", category="friends", speaker="Mei", own=False, at=AT)
    verdicts.keep_memory(actor, memory_id=sencha.id)
    set_muted(actor, category_id=sencha.category_id, muted=True)
    desk.settle()
    return everything(actor)


def test_a_copy_synced_into_an_empty_installation_is_the_same(desk, curated, outsider, tmp_path):
    copy = Desk(outsider, shutil.copytree(desk.root, tmp_path / "copy"))
    before = copy.files()
    assert {outcome for outcome, _path in copy.settle()} == {"added", "updated"}
    assert everything(outsider) == curated
    assert (len(curated["memories"]), curated["muted"]) == (5, {("tea",)})
    assert copy.files() == before


def test_so_is_an_import_and_a_second_adds_nothing(desk, curated, outsider):
    files = [(path, data) for path, (data, _time) in sorted(desk.files().items()) if is_vault_file(path)]
    assert sum(import_files(outsider, space=None, files=[file]).added for file in files) == 3
    assert import_files(outsider, space=None, files=files) == Imported(added=0, known=3, problems=[])
    assert everything(outsider) == curated


def test_an_import_leaves_what_is_there_and_reports_bad_files(owner):
    first = notes.create_note(owner, path="plan", body="First.")
    files = [("plan.md", b"Second."), ("../out.md", b"x"), ("latin.md", b"caf\xe9")]
    imported = import_files(owner, space=None, files=files)
    assert (imported.added, [event.path for event in imported.problems]) == (1, ["plan.md", "../out.md", "latin.md"])
    assert import_files(owner, space=None, files=files).added == 0
    assert {note.path: note.body for note in notes.list_notes(owner)} == {first.path: "First.", "plan 2.md": "Second."}


def test_mutes_go_both_ways(desk, sencha):
    desk.change(TEA, "muted: false", "muted: Yes # private")
    assert desk.settle() == [("updated", TEA)]
    assert Category.objects.get().muted
    set_muted(desk.actor, category_id=sencha.category_id, muted=False)
    assert desk.settle() == [("written", TEA)]
    assert desk.read(TEA).startswith("---\ncategory: tea\nmuted: false # private\n---\n- I drink sencha every morning.")


def test_lines_are_added_edited_and_removed(desk, sencha):
    heading, first, _second = desk.read(TEA).split("\n- ")
    text = f"{heading}\n# Tea\n\n- {first.replace('sencha', 'hojicha')}\n* Matcha comes from Uji.\n"
    desk.write(TEA, text)
    assert desk.settle() == [("added", TEA), ("trashed", TEA), ("updated", TEA)]
    assert texts(desk.actor) == ["I drink hojicha every morning.", "Matcha comes from Uji."]
    assert list_memories(desk.actor).get(text__contains="hojicha").id == sencha.id
    assert desk.read(TEA) == text


def test_a_line_moved_to_another_file_changes_category(desk, sencha):
    [line] = [line for line in desk.read(TEA).splitlines(keepends=True) if "sencha" in line]
    desk.change(TEA, line, "")
    desk.write("memory/habits.md", f"---\nmuted: true\n---\n{line}")
    desk.settle()
    sencha.refresh_from_db()
    assert (sencha.category.name, sencha.category.muted, sencha.status) == ("habits", True, "accepted")


def test_a_memory_edited_on_both_sides_keeps_both_texts(desk, sencha):
    update_memory(desk.actor, memory_id=sencha.id, text="The shop opens at nine.")
    desk.change(TEA, "I drink sencha every morning.", "Deliveries come by bicycle.")
    desk.settle()
    for text in ("The shop opens at nine.", "Deliveries come by bicycle."):
        assert text in texts(desk.actor)
        assert text in desk.read(TEA)


def test_an_erased_memory_leaves_the_file(desk, sencha):
    suppression.suppress(sencha)
    sencha.delete()
    desk.settle()
    assert "sencha" not in desk.read(TEA) + str(texts(desk.actor))


def test_lines_that_wait_or_are_refused_stay_in_the_file(desk, sencha):
    update_space(desk.actor, space="personal", hold_for_review=True)
    text = desk.read(TEA) + '- Matcha comes from Uji.\n- Bad. <!-- {"at": "soon"} -->\n'
    desk.write(TEA, text)
    assert desk.settle() == [("added", TEA), ("skipped", TEA)]
    assert (desk.read(TEA), texts(desk.actor, status="pending")) == (text, ["Matcha comes from Uji."])


@pytest.mark.parametrize("slip", ["muted: [false", "muted: maybe"])
def test_a_broken_category_file_changes_nothing(desk, sencha, slip):
    before = everything(desk.actor)
    desk.change(TEA, "muted: false", slip)
    assert desk.settle() == [("skipped", TEA)]
    assert everything(desk.actor) == before


def test_a_deleted_category_file_goes_to_the_trash(desk, sencha):
    (desk.root / TEA).unlink()
    desk.settle()
    assert (texts(desk.actor), len(texts(desk.actor, status="trashed"))) == ([], 2)
    assert list(desk.files()) == ["note.md"]


def test_a_project_follows_its_folder(desk):
    desk.write(MARK, "")
    desk.write("work/site/brief.md", "Brief.")
    desk.settle()
    project = projects.list_projects(desk.actor).get()
    (desk.root / "work/site").rename(desk.root / "work/shop")
    desk.settle()
    projects.rename_project(desk.actor, project=project.id, name="Web shop")
    desk.settle()
    assert projects.get_project(desk.actor, project="personal/work/shop").id == project.id
    assert desk.read("work/shop/.daybook-project") == "name: Web shop\n"
    projects.unmark_project(desk.actor, project=project.id)
    assert desk.settle() == [("deleted", "work/shop/.daybook-project")]


def test_a_lost_mark_unmarks_only_with_the_flag(desk):
    projects.create_project(desk.actor, path="work/site")
    desk.settle()
    (desk.root / MARK).unlink()
    assert desk.settle() == [("skipped", MARK)]
    assert projects.list_projects(desk.actor).exists()
    desk.settle(force=True)
    assert not projects.list_projects(desk.actor).exists()
