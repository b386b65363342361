"""The pure parts: front matter, tags, edits, rendering and diffs."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory.core.errors import Invalid
from memory.notes import diffs, drafts, edits, front_matter, paths, rendering, tags, wiki
from memory.notes.front_matter import Document

YAML_BITS = [
    "---\n",
    "tags:",
    " ",
    "\n",
    "- ",
    "a",
    "茶",
    "[",
    "]",
    "{",
    "}",
    "&x ",
    "*x",
    "#",
    '"',
    "|",
    ": ",
    ",",
    "?",
]
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(30))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("---\ntags: [a, 010, no]\n---\n", ["a", "010", "no"]),
        ("\ufeff\r\n--- \r\nTags:\r\n  - '#a'\r\n  -\r\n  - two words\r\n...\r\n", ["a", "two words"]),
        ("---\ntags: a b\ntag: c, d e\n---", ["a", "b", "c", "d e"]),
        ("---\ntags: 緑茶、紅茶\n---\n#绿茶。 #0🌲 #a/b-c,", ["緑茶", "紅茶", "绿茶", "0🌲", "a/b-c"]),
        ("# Heading\n#123 a#b https://x.example/#c [d](#e) [[f #g]] \\#h", []),
        ("`#a` `` ` #b `` #c\n\n```\n#d\n```\n\n    #e\n\n- item\n    - #f", ["c", "f"]),
        ("A ` alone #a\n\nand ` another", ["a"]),
    ],
)
def test_tags(text, expected):
    assert tags.of(front_matter.split(text)) == expected


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("z: {{date}}\n# end\n", "z: {{date}}\n# end\ntags:\n  - new\n"),
        ("tags: [a, 'b']  # why\nz:   1\n", "tags: [a, 'b', new] # why\nz:   1\n"),
        ("Tags:\n    - a\n\n# next\nz: 1\n", "Tags:\n    - a\n    - new\n\n# next\nz: 1\n"),
        ("tags:\n# next\nz: |\n  text\n", "tags:\n  - new\n# next\nz: |\n  text\n"),
        ("tags: a\n", "tags:\n  - a\n  - new\n"),
        ("tags:\n  - a\n  -\nz: 1\n", "tags:\n  - a\n  - new\nz: 1\n"),
        ("tags: [010, true]\n", "tags: ['010', 'true', new]\n"),
        ("  z: 1\n  tags: [a]\n", "  z: 1\n  tags: [a, new]\n"),
        ('{"z": 1}\n', '{"z": 1, tags: [new]}\n'),
    ],
)
def test_adding_a_tag_touches_only_its_key(before, after):
    assert tags.add(Document(before, ""), "new").front_matter == after


@pytest.mark.parametrize(
    ("before", "after"), [("#x #y", "#y"), ("Do it #X\nnow", "Do it\nnow"), ("The #x rule #xy", "The x rule #xy")]
)
def test_removing_an_inline_tag(before, after):
    assert tags.remove(Document("tags: [x]\n", before), "x") == Document("", after)


@pytest.mark.parametrize("matter", ["a: [b\n", "a: b: c\n", "- a: b\n", BOMB, "a: &a [*a]\n", f"a: {'[' * 5000}\n"])
def test_broken_front_matter_and_bombs_stay_text(matter):
    text = f"---\n{matter}---\nBody"
    assert front_matter.split(text) == Document("", text)
    assert "kept as text" in front_matter.problem(text)


def test_prose_between_rules_is_no_problem():
    assert front_matter.problem("---\nJust words\n---\n") == ""


@given(st.lists(st.sampled_from(YAML_BITS), max_size=14).map("".join), st.text(max_size=20))
def test_any_file_reads_back_as_itself_and_a_tag_is_added_or_refused(matter, body):
    document = front_matter.split(f"---\n{matter}\n---\n{body}")
    assert front_matter.split(document.text) == document
    try:
        tagged = tags.add(document, "new")
    except Invalid:
        return
    assert tags.of(front_matter.split(tagged.text)) == tags.of(tagged)
    assert set(tags.of(tagged)) == {*tags.of(document), "new"}


@given(st.text(st.characters(exclude_categories=["Cs", "Cc"]), min_size=1, max_size=150).filter(str.strip))
def test_any_title_gives_a_safe_path_and_reads_back(title):
    note = drafts.draft(paths.from_title(title), drafts.revise(Document("", ""), title=title))
    assert "/" not in note.path
    assert note.title == " ".join(title.split())


BODY = "# Menu\n\n## Green\n\nsencha\n\n### Iced\nmizudashi\n```\n## Black\n```\n\n## Black\nassam"


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"op": "append", "text": "x"}, f"{BODY}\nx"),
        ({"op": "prepend", "text": "x"}, f"x\n{BODY}"),
        ({"op": "find_replace", "find": "assam", "text": r"\1"}, BODY.replace("assam", r"\1")),
        ({"op": "replace_section", "section": "green", "text": "x"}, "# Menu\n\n## Green\n\nx\n\n## Black\nassam"),
        ({"op": "replace_section", "section": "## Black", "text": "## Black\nx"}, BODY.replace("assam", "x\n")),
    ],
)
def test_edits(edit, expected):
    assert edits.apply(BODY, **edit) == expected


def test_links_are_read_from_properties_and_prose():
    body = "[[A#Part|label]] ![[dir/B.md]] [c](../C%20d.md) [e](https://x.example/e.md) `[[F]]` [[#Own]]"
    assert wiki.links(Document('by: ["[[G]]"]\n', body), path="x/y/n.md") == ["g", "a", "dir/b", "x/c d"]


def test_rendering_keeps_text_as_text_and_loads_nothing():
    body = (
        "<script>x</script> [a](javascript:x) ![b](https://x.example/b.png) [[<i>|<b>]] [[Tea#Hot one]]\n\n- [x] done"
    )
    html = rendering.render(body, {"Tea": "/tea/"}.get)
    assert not any(markup in html for markup in ("<script", 'href="javascript', "<img", "<b>"))
    assert '<a href="/tea/#section-hot-one"' in html
    assert '<span class="missing-link">&lt;b&gt;</span>' in html
    assert "☑ done" in html


def test_a_diff_shows_changes_with_some_context():
    old = "\n".join(map(str, range(30)))
    lines = diffs.compare(old, old.replace("\n5\n", "\nfive\n") + "\n30")
    changed = [(line.kind, line.text) for line in lines if line.kind != "same"]
    assert changed == [("removed", "5"), ("added", "five"), ("gap", ""), ("added", "30")]
    assert len(lines) == 13
