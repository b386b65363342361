from memory.identity import data_policy
from memory.suppression.models import Tombstone

data_policy.hold(Tombstone, erased_with="space", left_out_of_export="Its hashes mean nothing to another installation.")
