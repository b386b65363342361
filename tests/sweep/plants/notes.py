from memory.notes.services import create_note, edit_note, trash_note

ORDER = 10


def plant(scene):
    for space in (None, scene.space.id):
        text = {"title": scene.text, "tags": [scene.text], "metadata": {"about": scene.text}, "space": space}
        note = create_note(scene.owner, body=f"{scene.text} [[{scene.text}]]", **text)
        edit_note(scene.owner, note_id=note.id, op="append", text=scene.text)
        trash_note(scene.owner, note_id=create_note(scene.owner, body=scene.text, **text).id)
