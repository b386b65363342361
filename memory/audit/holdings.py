from memory import registry
from memory.audit.models import AuditEvent, ErasedSpace

registry.hold(AuditEvent, erased_with="tenant", left_out_of_export="It belongs to the tenant, and holds no content.")
registry.hold(ErasedSpace, erased_with="tenant", left_out_of_export="It belongs to the tenant, and holds no content.")
