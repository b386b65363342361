"""What is stored, and who may see it."""

import os

# Both libraries report to their makers unless told otherwise before their import. Whatever uses one imports this first.
os.environ |= {"ORT_DISABLE_TELEMETRY": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
