from memory.language.retelling import retell


def test_a_named_speaker_is_retold_in_the_third_person():
    said = "Thanks, Mel! I’m proud of my bakery, Carl. Did you see it?"
    assert retell("Ana", said, is_speaker=True, listener="Melanie") == (
        "Ana: Thanks! Ana is proud of Ana's bakery, Carl. Did Melanie see it?"
    )
    assert retell("{x}", "I saw you.", is_speaker=True) == "{x}: {x} saw you."


def test_a_note_and_a_nameless_message_keep_their_words():
    assert retell("Plans", "I bake.", is_speaker=False) == "Plans: I bake."
    assert retell("", "I bake.", is_speaker=False) == "I bake."
