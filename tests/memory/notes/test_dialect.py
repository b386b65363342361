import pytest

from memory.notes import wiki
from memory.notes.front_matter import Document
from memory.notes.rendering import plain_text, render


@pytest.mark.parametrize("bar", ["|", "\\|"])
@pytest.mark.parametrize("margin", ["", "> "])
def test_a_labelled_link_stays_in_its_cell(bar, margin):
    rows = [f"| [[Teas{bar}Tea]] | Price |", "|---|---|", f"| **[[Sencha#Grades{bar}緑茶：]]**です | 4 |"]
    body = "\n".join(margin + row for row in rows)
    shown = render(body, lambda target: f"/{target}")
    assert '<th><a href="/Teas" rel="noopener noreferrer">Tea</a></th>' in shown
    assert '<td><strong><a href="/Sencha#section-grades"' in shown
    assert plain_text(body) == "Tea · Price\n緑茶：です · 4"
    assert wiki.links(Document("", body), path="a.md") == ["teas", "sencha"]


def test_brackets_that_are_no_link_join_no_cells():
    assert plain_text("| a | b |\n|---|---|\n| `[[x` | `y]]` |\n| [[ | ]] |") == "a · b\n[[x · y]]\n[[ · ]]"
    assert plain_text("`[[a|b]]`\n\n    [[c|d]]") == "[[a|b]]\n[[c|d]]"


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("**重要：**締切", "<strong>重要：</strong>締切"),
        ("これは**「重要」**です", "これは<strong>「重要」</strong>です"),
        ("他说**“不行”**就走了", "他说<strong>“不行”</strong>就走了"),
        ("**注意。**See this", "<strong>注意。</strong>See this"),
        ("**스크립트(script)**는", "<strong>스크립트(script)</strong>는"),
        ("使用*`ls`*命令", "使用<em><code>ls</code></em>命令"),
        ("~~旧案。~~新案", "<s>旧案。</s>新案"),
        ("「**甲**」、**乙**。", "「<strong>甲</strong>」、<strong>乙</strong>。"),
        ("変数_名前_です", "変数_名前_です"),
        ("二 ** 三 ** 四", "二 ** 三 ** 四"),
        ("**Note:**this", "**Note:**this"),
    ],
)
def test_emphasis_needs_no_space_beside_cjk(text, shown):
    assert render(text).strip() == f"<p>{shown}</p>"
