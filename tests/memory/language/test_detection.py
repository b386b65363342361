import pytest

from memory.language.detection import language_of, language_or_script


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I like tea.", "en en en"),
        ("我喜欢茶。", "zh zh zh"),
        ("お茶が好き。", "ja ja ja"),
        ("I had lunch with 田中 on Friday.", "en en zh"),
        ("用PostgreSQL", "zh en zh"),
        ("选 A or B", "en en zh"),
        ("选 A B", "en zh zh"),
        ("ｱｲｽ", "ja ja en"),
    ],
)
def test_the_measures_agree_except_on_mixed_text_and_rare_characters(text, expected):
    assert [language_of(text, by=by) for by in ("words", "letters", "presence")] == expected.split()


def test_other_languages_go_by_their_script():
    assert [language_or_script(text) for text in ("Bonjour", "Привет", "你好")] == ["latin", "CYRILLIC", "zh"]
