from memory import registry
from memory.jobs.models import JobRun

registry.hold(JobRun, erased_with="", left_out_of_export="It belongs to the installation, and holds no content.")
