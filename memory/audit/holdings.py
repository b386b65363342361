from memory import registry
from memory.audit.models import AuditEvent

registry.hold(AuditEvent, erased_with="tenant", left_out_of_export="It belongs to the tenant, and holds no content.")
