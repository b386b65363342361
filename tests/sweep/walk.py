"""Builds a request for every route and page of the URL resolver, aimed at the scene's rows."""

import itertools
import re
from dataclasses import dataclass
from urllib.parse import quote

from django.urls import URLResolver, get_resolver
from rest_framework.fields import ChoiceField, ListField
from rest_framework.serializers import ListSerializer

from config.mcp.schemas import bind
from config.mcp.tools import TOOLS
from memory.conversations.models import Stream
from memory.identity.access import Actor
from memory.identity.models import AgentKey, Application, User
from tests.sweep.scene import CLUE, content_of

# These hold nobody's data, and are slow or would end the visitor's login.
SKIPPED = re.compile(r"^/(api/v1/(schema|docs)|admin/(logout|jsi18n)/)$")
NAMES = ["cleanup", "home"]  # A job, and a profile field.
URL_PART = re.compile(r"<(?:(\w+):)?(\w+)>")


@dataclass(frozen=True)
class Probe:
    method: str
    path: str
    data: dict
    is_api: bool


def patterns(resolver=None, prefix="/"):
    for entry in (resolver or get_resolver()).url_patterns:
        path = prefix + str(entry.pattern)
        if isinstance(entry, URLResolver):
            yield from patterns(entry, path)
        elif "^" not in path and not SKIPPED.match(path):
            yield path, entry.callback


def probes(scene):
    targets = Targets(scene)
    for tool in TOOLS.values():
        operation = bind(tool).operation
        for ids in targets.url_parts(tool.route):
            for data in targets.inputs(operation.body or operation.query):
                params = {"name": tool.name, "arguments": data | dict(zip(["id"], ids, strict=False))}
                request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
                yield Probe("post", "http://testserver/mcp", request, is_api=True)
    for pattern, view in patterns():
        operations = getattr(getattr(view, "cls", None), "operations", None)
        for path in targets.paths(pattern):
            for method, operation in (operations or {}).items():
                for data in targets.inputs(operation.body or operation.query):
                    yield Probe(method, path, data, is_api=True)
            if operations is None:
                for method, data in targets.page_requests(pattern):
                    yield Probe(method, path, data, is_api=False)


class Targets:
    """Values for a URL part or a field, chosen by its name: `note_id`, `note` and `notes` all get notes."""

    def __init__(self, scene):
        owner: Actor = scene.owner
        rows = {
            model._meta.model_name: sorted(found, key=_planting_order) for model, found in content_of(scene).items()
        }
        rows |= {
            "space": [scene.space, owner.user.personal_space],
            "user": [owner.user, *User.objects.exclude(application=None)],
            "key": list(AgentKey.objects.filter(user=owner.user)),
            "application": list(Application.objects.all()),
            "tenant": [owner.user.tenant],
        }
        self.ids = {name: _one_per_space(found) for name, found in rows.items() if found}
        self.ids["scope"] = self.ids["project"]
        self.ids["into"] = self.ids["about"] = self.ids["entity"]
        streams = Stream.objects.filter(space=owner.user.personal_space)
        self.words = {
            "username": [owner.user.name],
            "external_id": [user.external_id for user in rows["user"] if user.external_id],
            "session_id": [quote(stream.session_id, safe="") for stream in streams],
        }

    def named(self, name):
        stem = name.removesuffix("_id").removesuffix("s").replace("_", "")
        exact = self.words.get(name) or self.ids.get(stem)
        return exact or [value for model, ids in self.ids.items() if stem and model.endswith(stem) for value in ids]

    def paths(self, pattern):
        return [URL_PART.sub("{}", pattern).format(*values) for values in self.url_parts(pattern)]

    def url_parts(self, pattern):
        parts = URL_PART.findall(pattern)
        every_id = [value for ids in self.ids.values() for value in ids]
        choices = [self.named(name) or {"uuid": every_id, "int": ["1"]}.get(kind, NAMES) for kind, name in parts]
        return itertools.product(*choices)

    def inputs(self, shape):
        """The required fields alone, then with each field that can name one of the scene's rows."""
        fields = shape().fields
        required = {name: self._value(name, field) for name, field in fields.items() if field.required}
        yield required
        for name, field in fields.items():
            for value in self.named(name) if name not in self.words else ():
                yield {**required, name: [value] if isinstance(field, ListField) else value}

    def page_requests(self, pattern):
        """A page's parameters aren't declared, so it gets the usual ones. A list takes only those that it knows."""
        aimed = {name: ids[0] for name in ("space", "scope", "project", "note", "user") if (ids := self.named(name))}
        yield "get", {}
        yield "post", aimed
        if not URL_PART.search(pattern) and not pattern.endswith("/add/"):
            yield "get", {"q": CLUE, "query": CLUE, "question": CLUE}
            yield "get", {"q": CLUE}
            yield "get", {"space": aimed["space"]}
            yield "get", aimed

    def _value(self, name, field):
        if isinstance(field, ChoiceField):
            return next(iter(field.choices))
        if name == "messages" or isinstance(field, ListSerializer):
            return [{"role": "user", "content": CLUE}]
        if isinstance(field, ListField):
            return self.named(name) or self.ids.get("note", [])
        return next(iter(self.named(name)), CLUE)


def _planting_order(row):
    """Ids are random, so their order would give each run other rows. The trash comes last."""
    return _is_trashed(row), getattr(row, "created_at", 0)


def _is_trashed(row):
    return bool(getattr(row, "trashed_at", None))


def _one_per_space(rows):
    """Takes one from each space's trash too, since those have other pages."""
    kinds = {(getattr(row, "space_id", index % 2), _is_trashed(row)): str(row.pk) for index, row in enumerate(rows)}
    return list(kinds.values())
