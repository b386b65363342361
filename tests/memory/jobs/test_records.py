from memory.core.errors import Conflict
from memory.jobs import runner
from memory.jobs.definitions import Job, jobs
from memory.jobs.models import JobRun


def test_a_run_never_shows_the_text_of_a_refusal(db, monkeypatch):
    def refuse(run):
        raise Conflict("A note called Divorce exists.")

    monkeypatch.setitem(jobs, "refused", Job("refused", "Refused", refuse))
    runner.work("refused", "")
    assert JobRun.objects.get().error == "conflict"
