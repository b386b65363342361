from memory.erasure.models import Erasure
from memory.identity import data_policy

data_policy.hold(Erasure, erased_with="", left_out_of_export="It belongs to the installation, and holds no content.")
