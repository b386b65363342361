from contexts.curation import budgets, pins, ranking, sets
from contexts.recall.services import recall
from contexts.sessions.services import start_session
from memory.notes.services import create_note

ORDER = 50


def plant(scene):
    owner = scene.owner
    for space, folder, scope in [(None, "", "personal"), (scene.space.id, f"{scene.project.path}/", scene.project.id)]:
        note = create_note(owner, space=space, path=folder, title=scene.text, body=scene.text)
        made = sets.create_set(owner, space=space, name=scene.text, notes=[note.id])
        sets.attach_set(owner, context_set_id=made.id, scope=scope)
        for target in ("personal", scene.project.id):
            pins.pin_note(owner, scope=target, note=note.id)
        ranking.set_ranking(owner, scope=scope, order=[made.id, note.id])
        budgets.set_budget(owner, scope=scope, tokens=5000)
    start_session(owner, project=scene.project.id)
    recall(owner, query=scene.text)
