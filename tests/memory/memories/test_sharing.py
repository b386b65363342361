import pytest

from memory.identity.spaces.members import remove_member
from memory.identity.spaces.projects import create_project
from memory.memories.services import update_memory
from memory.memories.sharing import share_memory, start_sharing
from memory.memories.verdicts import accept_memory, reject_memory
from tests.fixtures.memories import remember, texts
from tests.fixtures.people import agent, api

MYSQL, POSTGRES = "We decided to use MySQL.", "We decided to use PostgreSQL."


@pytest.fixture
def project(owner, team):
    return create_project(owner, space="team", path="site")


def test_a_shared_copy_has_its_author_and_quote_and_nothing_private(owner, teammate, project):
    memory = remember(owner, MYSQL, data_source="editor", metadata={"client": "private"})
    for _twice in range(2):
        copy = agent(owner).post(f"/memories/{memory.id}/share", {"project": "team/site"}).json()
    assert api(teammate).get("/memories").json()["results"] == [copy]
    assert (copy["author"], copy["sources"][0]["quote"], copy["project"]) == ("owner", MYSQL, str(project.id))
    assert (copy["data_source"], copy["metadata"], copy["times_said"]) == ("", {}, 1)


def test_sharing_needs_another_place_that_one_may_write(owner, outsider, team):
    address = f"/memories/{remember(owner, MYSQL).id}/share"
    assert [api(owner).post(address, body).status_code for body in ({}, {"space": "personal"})] == [400, 400]
    assert api(outsider).post(f"/memories/{remember(outsider, MYSQL).id}/share", {"space": team.id}).status_code == 404


def test_what_was_edited_out_is_not_shared_in_the_quote(owner, team):
    memory = remember(owner, "We dropped the supplier, who is a fool.")
    update_memory(owner, memory_id=memory.id, text="We dropped the supplier.")
    assert share_memory(owner, memory_id=memory.id, space="team").sources.get().quote == "We dropped the supplier."


def test_a_rule_shares_decisions_and_lessons_but_never_preferences(owner, teammate, project):
    start_sharing(teammate, project=project.id)
    for kind in ("decision", "lesson", "preference", "fact"):
        remember(teammate, f"A {kind}.", kind=kind, project=project.id)
    remember(teammate, "Another project's.", kind="decision")
    remember(owner, "Someone else's.", kind="decision", project=project.id)
    assert texts(space=project.space) == ["A decision.", "A lesson."]
    reject_memory(teammate, memory_id=remember(teammate, "A lesson.", kind="lesson", project=project.id).id)
    assert texts(space=project.space) == ["A decision."]


def test_a_rule_ends_with_the_membership(owner, teammate, project):
    start_sharing(teammate, project=project.id)
    memory = remember(teammate, "A fact.", kind="fact", project=project.id)
    update_memory(teammate, memory_id=memory.id, kind="decision")
    memory.space.memberships.model.objects.filter(space=project.space, user=teammate.user).update(role="reader")
    remember(teammate, "A fact.", project=project.id)
    remove_member(owner, space="team", username="teammate")
    assert texts(space=project.space) == []
    assert api(teammate).get("/sharing-rules").json()["results"] == []


def test_two_peoples_conflict_goes_to_review(owner, teammate, team):
    standing = remember(owner, MYSQL, on=5, space="team")
    challenger = remember(teammate, POSTGRES, on=1, space="team")
    assert (challenger.status, challenger.conflicts_with, texts()) == ("pending", standing, [MYSQL])
    assert remember(teammate, POSTGRES, space="team").status == "pending"
    accept_memory(owner, memory_id=challenger.id)
    assert (texts(), texts("superseded")) == ([POSTGRES], [MYSQL])


def test_two_people_may_live_in_different_towns_and_agree_on_a_decision(owner, teammate, team):
    for actor, town in ((owner, "Kyoto"), (teammate, "Osaka")):
        remember(actor, f"I live in {town}.", space="team")
        remember(actor, MYSQL, space="team")
    assert texts() == ["I live in Kyoto.", "I live in Osaka.", MYSQL]
