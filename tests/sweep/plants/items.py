from memory.conversations.items import add_items

ORDER = 21


def plant(scene):
    items = [{"role": "user", "content": scene.text}, {"type": "reasoning", "summary": [{"text": scene.text}]}]
    add_items(scene.owner, items=items)
    add_items(scene.owner, items=items, data_source=scene.text, conversation=scene.text)
