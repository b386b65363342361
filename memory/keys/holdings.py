from memory import registry
from memory.keys.models import AgentKey

registry.hold(AgentKey, erased_with="user", left_out_of_export="Keys are credentials.")
