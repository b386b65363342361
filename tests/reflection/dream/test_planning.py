import pytest

from memory.jobs import runner
from memory.memories.ledger import open_ledger
from reflection.dream import planning, services
from reflection.dream.models import DreamChange
from tests.fixtures.memories import remember


def test_a_plan_is_written_in_parts_and_one_that_was_killed_is_written_afresh(owner, monkeypatch):
    steps = [(DreamChange.Action.COMPRESS, [remember(owner, text)]) for text in ("I like tea.", "I live in Kyoto.")]
    opened = []

    def dying(space):
        opened.append(space)
        if len(opened) == 2:
            raise SystemExit
        return open_ledger(space)

    monkeypatch.setattr(planning, "STEPS_AT_ONCE", 1)
    monkeypatch.setattr(planning, "choose_steps", lambda dream: steps)
    monkeypatch.setattr(planning, "open_ledger", dying)
    dream = services.start_dream(owner, dry_run=True)
    with pytest.raises(SystemExit):
        runner.run_to_end("consolidate")
    assert dream.log.count() == 1
    runner.run_to_end("consolidate")
    assert [change.position for change in dream.log.all()] == [0, 1]
