from memory import registry
from memory.rounds.models import Message, Round, Stream, Thread

registry.hold(Stream, erased_with="space")
registry.hold(Thread, erased_with="space")
registry.hold(Round, erased_with="space")
registry.hold(Message, erased_with="space", counted_as="messages")
