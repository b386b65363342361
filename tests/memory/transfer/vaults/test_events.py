from memory.memories.models import Memory
from tests.fixtures.events import VET, happened, occasions
from tests.memory.transfer.vaults.conftest import Desk

FILE = "memory/events.md"


def test_events_survive_a_round_trip(desk, teammate, tmp_path):
    for on, pounds in ((1, 62), (1, 0), (8, 62), (9, None)):
        happened(desk.actor, on, pounds, told=10)
    desk.settle()
    (tmp_path / "copy").mkdir()
    copy = Desk(teammate, tmp_path / "copy")
    copy.write(FILE, desk.read(FILE))
    copy.settle()
    assert occasions(author=teammate.user) == [(1, 0), (1, 62), (8, 62), (9, None)]
    assert copy.read(FILE) == desk.read(FILE)


def test_a_line_is_one_occasion(desk):
    desk.write("note.md", "A note.")
    _first, second = happened(desk.actor, 1, 62), happened(desk.actor, 8, 40)
    desk.settle()
    desk.write(FILE, "".join(line for line in desk.read(FILE).splitlines(keepends=True) if "03-01" not in line))
    desk.change(FILE, '"happened_on": "2026-03-08", "amount": "40"', '"happened_on": "2026-03-07", "amount": "45"')
    desk.settle()
    assert occasions() == occasions(id=second.id) == [(7, 45)]


def test_an_amount_that_is_read_between_two_syncs_does_not_double_an_edited_line(desk):
    happened(desk.actor, 1, text="I paid the vet £1,062.50.")
    desk.settle()
    Memory.objects.update(amount="1062.5", unit="GBP")
    desk.change(FILE, "the vet", "the new vet")
    desk.settle()
    assert Memory.objects.get().text == "I paid the new vet £1,062.50."


def test_a_wrong_day_or_amount_stays_in_the_file_to_be_mended(desk):
    comments = ('{"happened_on": "soon"}', '{"happened_on": ["2026-03-01"]}', '{"amount": "NaN"}')
    desk.write(FILE, "---\nmuted: false\n---\n" + "".join(f"- {VET} <!-- {each} -->\n" for each in comments))
    desk.sync()
    assert (Memory.objects.count(), desk.read(FILE).count(VET)) == (0, 3)
