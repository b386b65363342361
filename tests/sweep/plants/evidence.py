from contexts.evidence.services import find_evidence

ORDER = 55


def plant(scene):
    find_evidence(scene.owner, question=scene.text, checks={"planted": scene.text})
