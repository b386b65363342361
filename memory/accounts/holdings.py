from memory import registry
from memory.accounts.models import Identity, Invitation

registry.hold(Invitation, erased_with="inviter", left_out_of_export="It is a credential.")
registry.hold(Identity, erased_with="user", left_out_of_export="It is a credential.")
