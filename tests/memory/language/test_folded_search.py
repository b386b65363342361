import pytest

from memory.identity.models import Tenant
from memory.language.folded_search import containing
from memory.language.folding import fold

TEXTS = [
    *("Café", "CAFE\u0301", "ｃａｆｅ", "Straße", "STRASSE", "Œuvre", "oeuvre", "Łódź", "lodz", "İzmir", "ızmır"),
    *("ΟΔΌΣ", "οδος", "Ёлка", "елка", "ﬁle", "file", "ｶﾞｽ", "ガス", "カス", "한글", "하", "締切", "締\ufe00切"),
    *("שָׁלוֹם", "שלום", "مُحَمَّد", "محمد", "ٱلله", "الله", "कुल", "कल", "soft\u00adware", "software"),
    *("100%", "a_b", "axb", "back\\slash", "it's", '"q"', "{a,b}"),
]


@pytest.fixture
def rows(db):
    Tenant.objects.bulk_create(Tenant(slug=f"t{at}", name=text) for at, text in enumerate(TEXTS))
    return Tenant.objects.filter(name__in=TEXTS)


def test_the_database_folds_as_search_does(rows):
    for query in [*TEXTS, "%", "_", "\\", "S", "ss", "カ"]:
        found = {row.name for row in containing(rows, query, ["name"])}
        assert found == {text for text in TEXTS if fold(query) in fold(text)}, query


def test_each_word_is_needed_in_any_column(rows):
    assert [row.name for row in containing(rows, "t3\u3000strasse", ["name", "slug"])] == ["Straße"]
