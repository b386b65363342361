"""One user's data, with a marker in every piece of text."""

import pkgutil
from dataclasses import dataclass
from importlib import import_module

from django.core import serializers
from django.db import transaction

from memory.identity import data_policy
from memory.identity.access import Actor
from memory.identity.models import Project, Space
from memory.identity.spaces.projects import create_project
from memory.identity.spaces.services import create_space
from tests.sweep import plants

MARKER = "zqxmarker"
# The sweep searches for this word, which stands beside the marker: a reply may repeat a query.
CLUE = "lighthouse"


@dataclass
class Scene:
    owner: Actor
    space: Space
    project: Project
    text: str = f"{CLUE} {MARKER}"


@transaction.atomic
def set_scene(owner):
    # A tenant admin sees the names of shared spaces, so this one has no marker.
    space = create_space(owner, name="Private", slug="private")
    scene = Scene(owner, space, create_project(owner, space=space.id, path="plans", name=Scene.text))
    modules = [import_module(found.name) for found in pkgutil.iter_modules(plants.__path__, f"{plants.__name__}.")]
    for module in sorted(modules, key=lambda module: module.ORDER):
        module.plant(scene)
    return scene


def content_of(scene):
    """The rows in the owner's spaces, by model."""
    spaces = [scene.space.id, scene.owner.user.personal_space_id]
    return {
        model: list(model._default_manager.filter(**{f"{model.space_path}__in": spaces}).order_by("pk"))
        for model in data_policy.policies
        if getattr(model, "space_path", "")
    }


def snapshot(scene):
    return {model.__name__: serializers.serialize("python", rows) for model, rows in content_of(scene).items()}
