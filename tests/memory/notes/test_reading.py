"""What is a tag, a link or a heading, and what reading may cost."""

import pytest

from memory.core.errors import Invalid
from memory.notes import diffs, edits, front_matter, rendering, services, tags, wiki
from memory.notes.front_matter import Document
from memory.notes.models import Note
from tests.fixtures.people import api, pages

ALIASES = f"title: Big\ntags: [tea]\na: &a {'x' * 30_000}\nb: [{', '.join(['*a'] * 900)}]\n"


@pytest.mark.parametrize(
    "body",
    [
        '<mark style="background: #FFF3A3A6;">text</mark> #yes',
        '> A <span\n> style="color: #abc">b</span>\n> #yes',
        "Run <code>git #no</code> and <kbd>Ctrl #no</kbd> #yes",
        'See [a](b "c #no") and [d](<e #no>) and [![f](g)](h "i #no") #yes',
        '[a]: b "c #no"\n\n[^1]: #yes',
        "Text <!-- a #no --> and %% b #no %% #yes",
        "%%\n#no\n\n#no\n%%\n#yes",
        "$a #no b$ and $$ #no $$ cost $5 #yes or $10",
        "Sum:\n$$\na #no\n\n#no\n$$\n#yes",
        "Sum $$a\n$$ #yes\n\n$$\nb\n$$",
        "- a ` b\n- #yes ` c",
        "# A ` heading\n#yes `",
        "| a | b |\n|---|---|\n| ` | #yes |\n| ` | <i title=' #no'> |",
        "a\r\n\r\n```\r\n#no\r\n```\r\n#yes",
        "**#yes** and #１２３",
        "喝了茶。#yes",
    ],
)
def test_only_prose_gives_tags(body):
    assert tags.inline(body) == ["yes"]


def test_chinese_and_japanese_tags_need_no_spaces_between_them():
    assert tags.inline("#绿茶，#红茶、#コーヒー。颜色：#fff　#抹茶/宇治") == ["绿茶", "红茶", "コーヒー", "抹茶/宇治"]


@pytest.mark.parametrize(
    "value",
    [
        """'["a", "b c"]'""",
        '''"['a', 'b c']"''',
        '"[a, b c]"',
        """['["a","b c"]']""",
        """'"a", "b c"'""",
        "'[“a”，“b c”]'",
    ],
)
def test_a_list_of_tags_in_a_string(value):
    assert tags.declared(f"tags: {value}\n") == ["a", "b c"]


def test_removing_a_tag_leaves_what_only_looks_like_it():
    body = '<b title="a #x">b</b> #x\n**#x**'
    assert tags.remove(Document("", body), "x").body == '<b title="a #x">b</b>\n**x**'


def test_links_in_comments_and_math_are_none():
    assert wiki.links(Document("", "a <!-- [[A]] --> $[[B]]$ [[C]] [d](D.md)\n\n[^1]: [[E]]"), path="n.md") == [*"ced"]


@pytest.mark.parametrize(
    ("body", "op", "text", "expected"),
    [
        ("Tea", "append", "---", "Tea\n\n---"),
        ("Tea\n", "append", "===\nMore", "Tea\n\n===\nMore"),
        ("Tea", "append", "\n---", "Tea\n\n---"),
        ("Tea\r\n", "append", "---", "Tea\r\n\r\n---"),
        ("Tea", "append", "Title\n---", "Tea\n\nTitle\n---"),
        ("---\nTea", "prepend", "New", "New\n\n---\nTea"),
        ("Title\n=====", "prepend", "New", "New\n\nTitle\n====="),
        ("```\na: 1", "append", "---", "```\na: 1\n---"),
        ("Tea\n\n", "append", "---", "Tea\n\n---"),
        ("<details>\nTea\n</details>", "append", "## More", "<details>\nTea\n</details>\n\n## More"),
    ],
)
def test_adding_text_makes_no_heading_of_what_it_touches(body, op, text, expected):
    assert edits.apply(body, op=op, text=text) == expected


@pytest.mark.parametrize(("body", "op"), [("# Title\n\n---\nTea", "prepend"), ("---\nSoon: tea\n", "append")])
def test_adding_a_rule_makes_no_front_matter_of_the_text(owner, body, op):
    note = services.create_note(owner, body=body)
    note = services.edit_note(owner, note_id=note.id, op=op, text="---")
    assert (note.front_matter, body in note.body) == ("", True)


@pytest.mark.parametrize("inside", ["%%\n## B\n%%", "$$\nB\n-\n$$", "| B |\n|---|\n| c |\n---", "<!--\n## B\n-->"])
def test_a_section_ends_only_at_a_real_heading(inside):
    assert edits.apply(f"## A\n{inside}\n\n## C\n", op="replace_section", section="A", text="x") == "## A\nx\n\n## C\n"


def test_a_section_is_found_without_its_emphasis():
    assert edits.apply("## **決定**\nOld\n", op="replace_section", section="決定", text="New") == "## **決定**\nNew\n"


def test_a_note_with_too_much_markup_is_read_as_plain_text_from_there_on():
    body = "# A\n`#no`\n\n" + "- a\n" * 100_000 + "\n# B\n#yes <b title=' #no'>"
    assert tags.inline(body) == ["yes"]
    assert rendering.render(body).startswith("<pre># A")
    with pytest.raises(Invalid, match="too much markup"):
        edits.apply(body, op="replace_section", section="A", text="x")


def test_a_long_log_is_read_whole():
    body = "".join(f"- [INFO] 12:{n} worker `w{n}` finished the job in $TMP, status=ok\n" for n in range(7000))
    assert tags.inline(f"{body}\n```\n#no\n```\n#yes") == ["yes"]


def test_references_do_not_multiply_a_page():
    assert len(rendering.render(f"[a]: https://x.example/{'x' * 30_000}\n\n" + "[a] " * 900)) < 100_000


def test_a_large_diff_is_whole_but_has_few_rows():
    new = "\n".join(map(str, range(50_000)))
    assert [(line.kind, line.text) for line in diffs.compare("old", new)] == [("removed", "old"), ("added", new)]


@pytest.mark.parametrize("matter", [ALIASES, f"a: &a {'x' * 30_000}\n" + "*a : b\n" * 900])
def test_front_matter_that_expands_too_far_stays_text(owner, matter):
    note = api(owner).post("/notes", {"body": f"---\n{matter}---\nBody"}).json()
    assert (note["front_matter"], "kept as text" in note["warning"]) == ("", True)
    assert len(pages(owner).get(f"/admin/memory/note/{note['id']}/").content) < 300_000
    assert api(owner).post("/notes", {"body": "", "front_matter": matter}).status_code == 400


def test_such_front_matter_that_is_already_stored_opens_small(owner):
    note = services.create_note(owner, body="Body")
    Note.objects.update(front_matter=ALIASES)
    assert len(pages(owner).get(f"/admin/memory/note/{note.id}/").content) < 400_000
    edited = api(owner).post(f"/notes/{note.id}/edit", {"op": "append", "text": "More"}).json()
    assert (edited["front_matter"], edited["title"], edited["tags"]) == (ALIASES, "Big", ["tea"])
    assert front_matter.find(ALIASES, "b")[0].value[-1] == "…"
