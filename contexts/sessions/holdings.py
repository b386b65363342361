from contexts.sessions.models import Visit
from memory.identity import data_policy

data_policy.hold(Visit, erased_with="space", left_out_of_export="It only marks where the next delta starts.")
