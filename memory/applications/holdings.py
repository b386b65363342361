from memory import registry
from memory.applications.models import Application

registry.hold(Application, erased_with="tenant", left_out_of_export="It belongs to the tenant.")
