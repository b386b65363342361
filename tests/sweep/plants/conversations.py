from django.utils import timezone

from memory.conversations.indexing import index_messages
from memory.conversations.models import Message, Round, Stream, Thread
from memory.conversations.recording import record_round
from tests.fixtures.conversations import exchange

ORDER = 20


def plant(scene):
    text, labels = scene.text, {"note": scene.text}
    call = {"role": "assistant", "tool_calls": [{"id": text, "function": {"name": text, "arguments": text}}]}
    said = [message | {"speaker": text, "id": text, "metadata": labels} for message in [*exchange(text, text), call]]
    for data_source in ("sales", text):
        record_round(
            scene.owner,
            messages=said,
            data_source=data_source,
            conversation=text,
            project=scene.project.id,
            metadata=labels,
        )
    record_round(scene.owner, messages=said)
    Round.objects.filter(space=scene.owner.user.personal_space).update(summary=text, entities=[text])

    # Only an import writes to a shared space, and it needs a job; these rows are what it would leave.
    row, now = {"space": scene.space}, timezone.now()
    stream = Stream.objects.create(**row, data_source=text, imported=True)
    row["thread"] = Thread.objects.create(
        **row, stream=stream, conversation=text, title=text, last_index=1, last_sequence=1
    )
    round_ = Round.objects.create(**row, index=1, at=now, entities=[text])
    index_messages([Message.objects.create(**row, round=round_, sequence=1, role="user", content=text, at=now)])
