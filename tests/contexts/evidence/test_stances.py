import tomllib
from pathlib import Path

import pytest

from contexts.evidence.candidates import LIKELY, Candidate, Turn
from contexts.evidence.cues import subject_of, topic_terms
from contexts.evidence.stances import read_user, stance_of

LANGUAGES = tomllib.loads(Path(__file__).with_name("stances.toml").read_text("utf-8"))


@pytest.fixture(params=LANGUAGES)
def said(request):
    return LANGUAGES[request.param]


def confirming(replies, asked):
    return [text for text in replies if read_user(text, [Turn("assistant", asked)]).confirmation >= LIKELY]


def test_a_yes_confirms(said):
    assert set(said["yes"]) - set(confirming(said["yes"], said["asked"])) == set()


def test_nothing_else_does(said):
    assert confirming(said["no_yes"] + said["reversals"], said["asked"]) == []


def test_replies_to_an_offer_that_asks_no_question(said):
    booking = said["booking"]
    assert confirming(booking["yes"] + booking["no_yes"], booking["asked"]) == booking["yes"]
    agreed = [Turn("assistant", booking["asked"]), Turn("user", booking["yes"][0]), Turn("assistant", "OK.")]
    assert min(read_user(text, agreed).reversal for text in booking["reversals"]) >= LIKELY


def test_a_bare_yes_reaches_no_further_than_what_was_asked(said):
    assert confirming(said["yes"][:2], said["rehearsal"]) == []
    assert confirming(said["yes"][:1], said["report"]) == []


@pytest.mark.parametrize("role", ["assistant", "tool", "system", None])
def test_only_the_user_confirms(said, role):
    before = (Turn("assistant", said["asked"]),)
    turns = [Candidate("id", "message", text, "", role=role, before=before) for text in said["yes"]]
    assert max(stance_of(turn).confirmation for turn in turns) < LIKELY


def test_a_reversal_needs_something_to_undo(said):
    proposed = [Turn("assistant", said["asked"])]
    agreed = [*proposed, Turn("user", said["yes"][0]), Turn("assistant", said["report"])]
    replies = said["reversals"] + said["no_reversal"]
    assert {text for text in replies if read_user(text, agreed).reversal >= LIKELY} ^ set(said["reversals"]) == set()
    assert max(read_user(text, proposed).reversal for text in said["no_yes"][:4]) < LIKELY


@pytest.mark.parametrize(
    ("question", "subject"),
    [
        ("Did she approve the migration, and did she take it back?", "migration"),
        ("用户是否批准了迁移？后来撤回了吗？", "迁移"),
        ("ユーザーは移行を承認しましたか？", "移行"),
    ],
)
def test_the_subject_of_a_question_leaves_out_the_deciding(question, subject):
    assert topic_terms(subject_of(question)) == topic_terms(subject)
