from memory.search.hits import highlight


def test_highlights_follow_stems_and_unspaced_words():
    spans = highlight("Brewed 乌龙茶, twice", ["brewing", "乌龙"])
    assert spans == [("Brewed", True), (" ", False), ("乌龙", True), ("茶, twice", False)]
