from memory.language.folding import fold, fold_in_place


def test_folding_keeps_every_position():
    everything = "".join(map(chr, range(0x20000)))
    assert len(fold_in_place(everything)) == len(everything)


def test_only_the_full_fold_drops_accents():
    assert (fold("Ｃafé Straße"), fold_in_place("Ｃafé Straße")) == ("cafe strasse", "café straße")
