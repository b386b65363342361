from memory.identity import data_policy
from memory.identity.models.audit import AuditEvent, ErasedSpace

data_policy.hold(AuditEvent, erased_with="tenant", left_out_of_export="It belongs to the tenant, and holds no content.")
data_policy.hold(
    ErasedSpace, erased_with="tenant", left_out_of_export="It belongs to the tenant, and holds no content."
)
