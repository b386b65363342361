from memory.ai.llm.models import ModelUsage
from memory.identity import data_policy

data_policy.hold(
    ModelUsage, erased_with="tenant", left_out_of_export="It is the tenant's counts, with nobody's content."
)
