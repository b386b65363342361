from memory import registry
from memory.spaces.models import Membership, Project, Space

registry.hold(Space, erased_with="tenant")
registry.hold(Membership, erased_with="user", left_out_of_export="Rights are given by people, never by a file.")
registry.hold(Project, erased_with="space")
