from memory.identity import data_policy
from memory.identity.models.accounts import Identity, Invitation

data_policy.hold(Invitation, erased_with="inviter", left_out_of_export="It is a credential.")
data_policy.hold(Identity, erased_with="user", left_out_of_export="It is a credential.")
