from memory.identity import data_policy
from memory.jobs.models import JobRun

data_policy.hold(JobRun, erased_with="", left_out_of_export="It belongs to the installation, and holds no content.")
