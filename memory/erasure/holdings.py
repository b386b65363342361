from memory import registry
from memory.erasure.models import Erasure

registry.hold(Erasure, erased_with="", left_out_of_export="It belongs to the installation, and holds no content.")
