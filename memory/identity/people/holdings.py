from memory.identity import data_policy
from memory.identity.models.people import Tenant, User

data_policy.hold(Tenant, erased_with="", left_out_of_export="It belongs to the installation.")
data_policy.hold(
    User, erased_with="personal_space", left_out_of_export="An export is imported into an account that exists."
)
