import subprocess
import sys
from pathlib import Path

from rest_framework_simplejwt.tokens import AccessToken

from tests.fixtures.people import person
from tests.sweep.scene import set_scene

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_schemathesis_finds_no_server_error_and_no_reply_off_its_schema(live_server, tmp_path):
    actor = person("owner", tenant_admin=True, superuser=True)
    set_scene(actor)
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run", f"{live_server.url}/api/v1/schema?format=json"),
        *("--url", live_server.url, "--header", f"Authorization: Bearer {AccessToken.for_user(actor.user)}"),
        *("--checks", CHECKS, "--phases", "fuzzing", "--max-examples", "4", "--seed", "1", "--no-shrink"),
        *("--suppress-health-check", "all", "--request-timeout", "60"),
    ]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)
    assert run.returncode == 0, run.stdout[-6000:] + run.stderr[-2000:]
