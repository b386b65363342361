from memory.identity import data_policy
from memory.identity.models.spaces import Membership, Project, Space

data_policy.hold(Space, erased_with="tenant")
data_policy.hold(Membership, erased_with="user", left_out_of_export="Rights are given by people, never by a file.")
data_policy.hold(Project, erased_with="space")
