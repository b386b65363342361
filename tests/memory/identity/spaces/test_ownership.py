from datetime import timedelta

import pytest
import time_machine
from django.utils import timezone

from memory.identity.models import User
from memory.jobs.runner import run_to_end
from tests.fixtures.people import api, pages, person


def set_active(admin, who, is_active):
    assert api(admin).patch(f"/users/{who.user.id}", {"is_active": is_active}).status_code == 200


@pytest.mark.parametrize("eraser", ["owner", "tenant_admin"])
def test_a_deactivated_owner_is_no_successor(eraser, request, owner, teammate, team, tenant_admin):
    client = api(request.getfixturevalue(eraser))
    api(owner).patch("/spaces/team/members/teammate", {"role": "owner"})
    set_active(tenant_admin, teammate, False)
    refusal = client.post(f"/users/{owner.user.id}/erase")
    assert (refusal.status_code, refusal.json()["details"]) == (409, {"spaces": [str(team.id)]})
    assert client.patch("/spaces/team/members/owner", {"role": "writer"}).status_code == 409
    set_active(tenant_admin, teammate, True)
    assert client.post(f"/users/{owner.user.id}/erase").status_code == 200


def test_a_scheduled_erasure_waits_for_a_successor_and_holds_up_no_other(owner, teammate, team, tenant_admin):
    admin, other = api(tenant_admin), person("other")
    for leaver in (teammate, other):
        admin.post(f"/users/{leaver.user.id}/offboard", {"erase_after_days": 1})
    admin.post("/spaces/team/members", {"username": "teammate", "role": "owner"})
    set_active(tenant_admin, owner, False)
    assert "waits until" in pages(tenant_admin).get(f"/admin/memory/user/{teammate.user.id}/").text
    with time_machine.travel(timezone.now() + timedelta(days=2)):
        assert run_to_end("erase-leavers") == {"users": 1, "waiting for a successor": 1}
        assert User.objects.filter(id=teammate.user.id).exists()
        set_active(tenant_admin, owner, True)
        assert run_to_end("erase-leavers") == {"users": 1}


def test_offboarding_hands_over_only_what_the_leaver_owned(owner, teammate, team, tenant_admin):
    set_active(tenant_admin, owner, False)
    api(tenant_admin).post(f"/users/{teammate.user.id}/offboard", {"successor": "tenant-admin"})
    assert api(tenant_admin).get("/spaces/team/members").json()["results"] == [{"username": "owner", "role": "owner"}]
