from memory import registry
from memory.llm.models import ModelUsage

registry.hold(ModelUsage, erased_with="tenant", left_out_of_export="It is the tenant's counts, with nobody's content.")
