from memory.index.entries import PIECE_BITS, Trait
from memory.search.ranking import corpus, segment


def test_every_piece_of_a_long_reply_stands_between_the_same_two_turns():
    pieces = [(1, 0), (2, 0), (2, 1), (2, 2), (3, 0), (3, 1)]
    entries = [
        segment.Entry(row, 1, message << PIECE_BITS | piece, 0, Trait.USER, 1, 0, 0, b"", None)
        for row, (message, piece) in enumerate(pieces)
    ]
    layout = corpus.empty().changed(added=[segment.build(entries)]).layout
    assert (layout.id + layout.to_previous).tolist() == [0, 0, 0, 0, 3, 3]
    assert (layout.id + layout.to_next).tolist() == [1, 4, 4, 4, 4, 5]
