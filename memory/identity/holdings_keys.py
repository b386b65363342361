from memory.identity import data_policy
from memory.identity.models.keys import AgentKey

data_policy.hold(AgentKey, erased_with="user", left_out_of_export="Keys are credentials.")
