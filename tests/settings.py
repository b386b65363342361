"""The product's settings, on a throwaway home and blind to the developer's own installation."""

import atexit
import os
import shutil
import tempfile

for _name in list(os.environ):
    if _name in ("DATABASE_URL", "CELERY_BROKER_URL") or (
        _name.startswith("DAYBOOK_") and _name != "DAYBOOK_CACHE_DIR"
    ):
        del os.environ[_name]

os.environ["DAYBOOK_HOME"] = tempfile.mkdtemp(prefix="daybook-test-")
atexit.register(shutil.rmtree, os.environ["DAYBOOK_HOME"], ignore_errors=True)
# Models are fetched before the tests start. Child processes inherit this too.
os.environ["HF_HUB_OFFLINE"] = "1"
os.environ["TZ"] = "UTC"
# Test dependencies that send traces to their makers, the second only where the developer's shell turns it on.
os.environ |= {"OPENAI_AGENTS_DISABLE_TRACING": "1", "LANGSMITH_TRACING_V2": "false"}

from config.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
