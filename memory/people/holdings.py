from memory import registry
from memory.people.models import Tenant, User

registry.hold(Tenant, erased_with="", left_out_of_export="It belongs to the installation.")
registry.hold(
    User, erased_with="personal_space", left_out_of_export="An export is imported into an account that exists."
)
