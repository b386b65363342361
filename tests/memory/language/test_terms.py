import pytest

from memory.language.terms import terms


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Résumés", "resume"),
        ("STRASSE", "Straße"),
        ("Łódź", "lodz"),
        ("ＥＲＲ－４０１２", "err-4012"),
        ("ｶﾞｲﾄﾞ", "ガイド"),
        ("co\u00adoperate", "cooperate"),
        ("went", "going"),
    ],
)
def test_spellings_of_one_word_give_the_same_terms(one, other):
    assert terms(one) == terms(other) != []


def test_voiced_kana_stay_apart():
    assert set(terms("バス")) != set(terms("パス"))


def test_an_identifier_is_indexed_whole_and_in_parts():
    assert terms("order_items getUser") == ["order_items", "order", "item", "getus", "get", "user"]
