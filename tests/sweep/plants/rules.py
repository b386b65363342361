from reflection.rules.services import set_learning_rule

ORDER = 35


def plant(scene):
    for space in (None, scene.space.id):
        set_learning_rule(scene.owner, space=space, data_source=scene.text, purpose=scene.text)
