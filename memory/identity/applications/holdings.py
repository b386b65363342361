from memory.identity import data_policy
from memory.identity.models.applications import Application

data_policy.hold(Application, erased_with="tenant", left_out_of_export="It belongs to the tenant.")
