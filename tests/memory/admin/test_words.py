"""People read words, not the names and markup that programs use."""

import re
from pathlib import Path

from memory.admin.identity.audit_labels import SUBJECTS, VERBS
from memory.notes.services import create_note
from tests.fixtures.people import pages

ROOT = Path(__file__).parents[3]


def test_every_audited_action_has_words():
    sources = [
        file.read_text("utf-8") for app in ("memory", "reflection", "contexts") for file in ROOT.glob(f"{app}/**/*.py")
    ]
    actions = set(re.findall(r'audit\.\w+\([^"]{0,60}"(\w+)\.(\w+)"', "".join(sources)))
    assert len(actions) > 50
    assert [(subject, verb) for subject, verb in actions if subject not in SUBJECTS or verb not in VERBS] == []


def test_a_search_hit_shows_a_notes_words_without_its_markdown(owner):
    body = "## Prices\n\n| Tea | Price |\n|---|---|\n| [[Sencha\\|Green]] | **4** |\n\n- a <script> & more\n"
    create_note(owner, title="List", body=body)
    page = pages(owner).get("/admin/find/?q=more").text
    assert "Prices\nTea · Price\nGreen · 4\n• a &lt;script&gt; &amp; <mark>more</mark>" in page


def test_the_audit_log_has_its_links_name_and_narrows_by_kind_and_person(tenant_admin, owner):
    create_note(tenant_admin, title="Plan", body="Text.")
    browser, address = pages(tenant_admin), "/admin/memory/auditevent/"
    page = browser.get(address, {"subject": "note"}).text
    assert "Audit log" in re.search(r"<h1.*?</h1>", page, re.DOTALL)[0]
    assert ("Note: created" in page, "User: created" in page) == (True, False)
    assert [event.person_name for event in browser.get(address, {"q": "owner"}).context["cl"].result_list] == ["owner"]
