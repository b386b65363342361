import io
import json
from datetime import timedelta

from django.utils import timezone

from config.demo.workspace import Workspace
from memory.jobs.definitions import Run, jobs
from memory.transfer.imports.progress import JOB
from memory.transfer.imports.services import start_import

# A fictional meeting.
KICKOFF = [
    ("demo", "Half of the people who reach the address form never pay. I propose one page for the whole checkout."),
    ("demo-teammate", "Agreed, as long as guests can still buy without making an account."),
    ("demo", "Then it is decided: one page, and guest checkout stays."),
    ("demo-teammate", "日本ではコンビニ払いが必要です。"),
    ("demo-teammate", "中国的顾客希望用支付宝或微信支付。"),
]


def populate(workspace: Workspace) -> None:
    at = (timezone.now() - timedelta(days=60)).isoformat()
    lines = (
        json.dumps(
            {"conversation": "Checkout kickoff", "data_source": "meetings", "at": at, "speaker": who, "content": text}
        )
        for who, text in KICKOFF
    )
    file = io.BytesIO("\n".join(lines).encode())
    upload = start_import(workspace.owner, file=file, name="checkout-kickoff.jsonl", space=workspace.team_space.id)
    # One turn reads it all. The embedding is left to the server, as for the rest of the demo.
    jobs[JOB].work(Run(str(upload.id), forced=True))
