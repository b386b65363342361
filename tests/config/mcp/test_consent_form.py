import re

import pytest

from tests.config.mcp.test_oauth import Connector
from tests.fixtures.people import pages


def ticked(page):
    boxes = re.findall(r"<input[^>]*\schecked[\s>]", page.text)
    return {(re.search(r'value="(.*?)"', box) or re.search(r'name="(.*?)"', box))[1] for box in boxes}


def test_consent_starts_from_the_personal_space(owner, team):
    assert ticked(pages(owner).get(Connector().address)) == {str(owner.user.personal_space_id), "may_write"}


@pytest.mark.parametrize("write", [{}, {"may_write": "on"}])
def test_a_refused_consent_keeps_the_persons_choices(owner, team, outsider, write):
    connector = Connector()
    assert ticked(connector.consent(owner, **write)) == set(write)
    stale = connector.consent(owner, spaces=[team.id, outsider.user.personal_space_id], **write)
    assert ticked(stale) == {str(team.id), *write}
    assert 'role="alert"' in stale.text


def test_a_refused_key_keeps_its_limits(owner, team):
    page = pages(owner).post("/admin/memory/agentkey/add/", {"name": "", "scope": "read", "spaces": team.id})
    assert ticked(page) == {str(team.id)}
    assert '<option value="read" selected>' in page.text


def test_consenting_again_starts_from_the_earlier_choices(owner, team):
    connector = Connector()
    connector.consent(owner, spaces=[team.id])
    assert ticked(pages(owner).get(connector.address)) == {str(team.id)}
