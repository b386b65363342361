from memory import registry
from memory.tombstones.models import Tombstone

registry.hold(Tombstone, erased_with="space", left_out_of_export="Its hashes mean nothing to another installation.")
