from memory.conversations.models import Message, Round, Stream, Thread
from memory.identity import data_policy

data_policy.hold(Stream, erased_with="space")
data_policy.hold(Thread, erased_with="space")
data_policy.hold(Round, erased_with="space")
data_policy.hold(Message, erased_with="space", counted_as="messages")
