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
        ("القَهْوَةَ", "القهوة"),
        ("القهـــوة", "القهوة"),
        ("شُكْرًا", "شكرا"),
        ("هٰذَا", "هذا"),
        ("ٱلْحَمْدُ", "الحمد"),
        ("سَأَلَ", "سأل"),
        ("שָׁלוֹם", "שלום"),
        ("בְּרֵאשִׁ֖ית", "בראשית"),
        ("\ufb2aלום", "שלום"),
        ("כָּל־הָאָרֶץ", "כל הארץ"),
        ("ܫܠܵܡܵܐ", "ܫܠܡܐ"),
    ],
)
def test_spellings_of_one_word_give_the_same_terms(one, other):
    assert terms(one) == terms(other) != []


@pytest.mark.parametrize(
    ("one", "other"), [("バス", "パス"), ("कुल", "कल"), ("ข้าว", "ขาว"), ("กิน", "กน"), ("سأل", "سال")]
)
def test_marks_that_are_part_of_the_spelling_stay(one, other):
    assert set(terms(one)) != set(terms(other))


def test_an_identifier_is_indexed_whole_and_in_parts():
    assert terms("order_items getUser") == ["order_items", "order", "item", "getus", "get", "user"]
