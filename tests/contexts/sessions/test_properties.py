"""Random pins, sets, rights, texts and budgets, against a plain model of the rules."""

import json
from dataclasses import asdict
from xml.etree import ElementTree

import tiktoken
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from contexts.curation import pins, ranking, sets
from contexts.sessions.services import start_session
from memory.identity.spaces.members import add_member, remove_member
from memory.identity.spaces.services import create_space
from memory.notes.services import create_note

PIECES = [
    "tea ",
    "It's 1234",
    "数据库就定了。",
    "東京へ行きます",
    "</note>",
    "<|endoftext|>",
    "&",
    "\n\n",
    "  ",
    "\r\n",
    "😀",
    ">",
]
PLACES = ["personal", "project", "team", "lost"]
SCOPES = ["project", "personal"]

texts = st.lists(st.sampled_from(PIECES), min_size=1, max_size=25).map("".join)
notes = st.fixed_dictionaries(
    {
        "place": st.sampled_from(PLACES),
        "body": texts,
        "tagged": st.booleans(),
        "pinned_to": st.sets(st.sampled_from(SCOPES)),
    }
)
context_sets = st.fixed_dictionaries(
    {
        "lost": st.booleans(),
        "members": st.lists(st.integers(0, 7), unique=True, max_size=5),
        "attached_to": st.sets(st.sampled_from(SCOPES), min_size=1),
    }
)


def curate(actor, places, scopes, drawn_notes, drawn_sets, shuffler):
    """Returns the notes, and for each scope the ids that the actor may still read after losing the space "lost"."""
    made, slots = [], {scope: {} for scope in SCOPES}
    for number, drawn in enumerate(drawn_notes):
        space, folder = places[drawn["place"]]
        title, tags = f"{drawn['place']}-{number}", ["always-load"] * drawn["tagged"]
        row = create_note(actor, space=space, path=folder, title=title, body=drawn["body"], tags=tags)
        made.append(row)
        for scope in SCOPES:
            if scope in drawn["pinned_to"]:
                pins.pin_note(actor, scope=scopes[scope], note=row.id)
            if scope in drawn["pinned_to"] or (drawn["tagged"] and drawn["place"] == scope):
                slots[scope][row.id] = [row]
    for drawn in drawn_sets:
        members = [made[number] for number in drawn["members"] if number < len(made)]
        home = places["lost" if drawn["lost"] else "team"][0]
        row = sets.create_set(actor, name="Set", space=home, notes=[member.id for member in members])
        for scope in sorted(drawn["attached_to"]):
            sets.attach_set(actor, context_set_id=row.id, scope=scopes[scope])
            slots[scope][row.id] = [] if drawn["lost"] else members
    orders = {}
    for scope in SCOPES:
        order = shuffler.sample(list(slots[scope]), len(slots[scope]))
        ranking.set_ranking(actor, scope=scopes[scope], order=order)
        orders[scope] = [row for slot in order for row in slots[scope][slot] if not row.title.startswith("lost")]
    return made, orders


@settings(max_examples=15, suppress_health_check=list(HealthCheck))
@given(
    drawn_notes=st.lists(notes, min_size=2, max_size=8),
    drawn_sets=st.lists(context_sets, max_size=3),
    shuffler=st.randoms(use_true_random=False),
    budgets=st.lists(st.integers(1, 450), min_size=3, max_size=3),
)
def test_a_session_is_an_exactly_counted_prefix_of_what_the_user_may_read(
    owner, teammate, team, site_project, drawn_notes, drawn_sets, shuffler, budgets
):
    with transaction.atomic():
        lost = create_space(owner, name="Other")
        add_member(owner, space=lost.id, username="teammate", role="writer")
        places = {"personal": (None, ""), "project": (team.id, "site/"), "team": (team.id, ""), "lost": (lost.id, "")}
        scopes = {"personal": "personal", "project": site_project.id}
        made, orders = curate(teammate, places, scopes, drawn_notes, drawn_sets, shuffler)
        remove_member(owner, space=lost.id, username="teammate")
        views = [
            (teammate, None, orders["personal"]),
            (teammate, site_project.id, orders["project"] + orders["personal"]),
        ]
        for actor, project, order in views:
            for budget in [*budgets, 20_000]:
                check(
                    start_session(actor, project=project, max_tokens=budget), list(dict.fromkeys(order)), made, budget
                )
        seen_by_owner = start_session(owner, project=site_project.id)
        assert "personal-" not in json.dumps(asdict(seen_by_owner), default=str)
        transaction.set_rollback(True)


def check(session, order, made, budget):
    assert session.tokens == len(tiktoken.get_encoding("cl100k_base_offline").encode_ordinary(session.text)) <= budget
    assert [item["id"] for item in session.items] == [str(row.id) for row in order]
    reasons = [item["reason"] for item in session.items]
    assert session.truncated == any(reasons)
    assert all(item["tokens"] + 25 > budget for item in session.items if item["reason"] == "too_large")
    possible = [item for item in session.items if item["reason"] != "too_large"]
    count = sum(item["loaded"] for item in possible)
    assert [item["loaded"] for item in possible] == [True] * count + [False] * (len(possible) - count)
    if possible[count:]:
        # It stopped only because the next note, with any wrappers that it opens, didn't fit.
        assert session.tokens + possible[count]["tokens"] + 25 > budget
    shown = ElementTree.fromstring(f"<root>{session.text}</root>").iter("note")
    assert [(found.get("title"), found.text.split()) for found in shown] == [
        (row.title, row.body.split()) for row, reason in zip(order, reasons, strict=True) if not reason
    ]
    whole = json.dumps(asdict(session), default=str)
    assert not any(row.title in whole or str(row.id) in whole for row in made if row.title.startswith("lost"))
