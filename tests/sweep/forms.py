"""Finds every form on every page, and sends it without its ticket, twice, and stale."""

import re
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, replace
from urllib.parse import urljoin, urlsplit

from django.core import signing
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, reset_queries, transaction
from django.test.utils import CaptureQueriesContext
from django.urls import resolve

from memory.admin.base.tickets import FIELD, TOKENS, Ticket
from tests.fixtures.people import PASSWORD
from tests.support.forms import PageForm, forms_in
from tests.sweep.walk import Targets, patterns

ID = re.compile(r"[0-9a-f-]{36}")
# Each request of someone who is inspecting is audited, whatever it does.
WRITE = re.compile(r'(?!.*user\.inspect)\s*(INSERT INTO|UPDATE|DELETE FROM) (?!"?(memory_storedreply|django_session))')
FILLERS = {"password": PASSWORD, "number": "4000", "date": "2999-01-01", "email": "{}@example.com"}


@dataclass
class Found:
    form: PageForm
    button: dict

    @property
    def view(self):
        return resolve(urlsplit(self.form.action).path)

    def __str__(self):
        return " ".join([self.view.url_name, *(ID.sub("", f"{name}={value}") for name, value in self.button.items())])


class FormSweep:
    def __init__(self, scene, client):
        self.scene, self.client = scene, client
        self.acted, self.edits = set(), set()

    def find(self, under="/"):
        found, targets = {}, Targets(self.scene)
        for pattern, view in patterns():
            if hasattr(view, "cls") or not pattern.startswith(under) or pattern in ("/mcp", "/admin/login/"):
                continue
            for path in targets.paths(pattern):
                self._collect(path, found)
        # A bulk action may lead to a page that asks for more.
        for each in [each for each in found.values() if "action" in each.button]:
            with self._undone():
                if address := self._send(each)[0].get("Location"):
                    self._collect(urljoin(each.form.action, address), found)
        return list(found.values())

    def _collect(self, path, found):
        page = self.client.get(path)
        for form in forms_in(page.text, path) if page.get("Content-Type", "").startswith("text/html") else ():
            for control in form.controls:
                if control.suggestions:
                    control.options = [each["id"] for each in self.client.get(control.suggestions).json()["results"]]
            actions = [
                name for control in form.controls if control.name == "action" for name in control.options if name
            ]
            for button in [{"action": name} for name in actions] or form.buttons or [{}]:
                if (each := Found(form, button)).view.url_name != "logout":
                    found.setdefault((str(each), *sorted({control.name for control in form.controls})), each)

    def faults(self, found):
        if FIELD not in found.form.data:
            yield f"has no ticket: {found}"
            return
        for check in (self._without_ticket, self._twice, self._stale):
            with self._undone():
                yield from (f"{fault}: {found}" for fault in check(found))

    def _without_ticket(self, found):
        response, wrote = self._send(found, **{FIELD: None})
        if wrote or response.status_code != 400:
            yield "is taken without its ticket"

    def _twice(self, found):
        first, wrote = self._send(found)
        if getattr(found.view.func, "repeatable", False):
            return
        if wrote:
            self.acted.add(str(found))
        second, wrote_again = self._send(found)
        if wrote_again:
            yield "acts twice"
        if first.status_code == 302 and not second.get("Location", "").startswith(first["Location"]):
            yield "leads elsewhere the second time"
        if self._send(_in_another_tab(found))[0].status_code >= 500:
            yield "fails in an old tab"

    def _stale(self, found):
        """A form is an edit if its page shows the value that was saved. Each of its fields is then tried."""
        for control in found.form.controls:
            if control.name in (*TOKENS, *found.button) or not (values := _other_values(control)):
                continue
            with self._undone():
                saved, other = values
                self._send(found, **{control.name: saved})
                if self._shown(found, control.name) != _listed(saved):
                    continue
                self.edits.add(f"{found.view.url_name}.{control.name}")
                if found.form.attributes.get("autocomplete") != "off":
                    yield "lets the browser put old text beside a new ticket"
                if other:
                    response, wrote = self._send(_in_another_tab(found), **{control.name: other})
                    if wrote or response.status_code != 409:
                        yield f"overwrites {control.name} unasked"
                self._send(_in_another_tab(found))
                if self._shown(found, control.name) != _listed(saved):
                    yield f"puts back the old {control.name}"

    def _shown(self, found, name):
        for form in forms_in(self.client.get(found.form.page).text, found.form.page):
            if _identity(form) == _identity(found.form):
                return form.data.get(name, [])
        return None

    def _send(self, found, **changes):
        reset_queries()
        with CaptureQueriesContext(connection) as queries:
            response = found.form.send(self.client, **_filled(found.form) | found.button | changes)
        return response, any(WRITE.match(query["sql"]) for query in queries)

    @contextmanager
    def _undone(self):
        cookies = deepcopy(self.client.cookies)
        with transaction.atomic():
            yield
            transaction.set_rollback(True)
        self.client.cookies = cookies


def _identity(form):
    hidden = [(each.name, each.value) for each in form.controls if each.kind == "hidden" and each.name not in TOKENS]
    return form.action, hidden, {each.name for each in form.controls}


def _listed(value):
    return [] if value is None else [value]


def _in_another_tab(found):
    signed = found.form.data[FIELD][0]
    ticket = Ticket(**signing.Signer(salt="daybook.ticket").unsign_object(signed)).renewed().signed()
    controls = [replace(each, value=ticket) if each.name == FIELD else each for each in found.form.controls]
    return Found(replace(found.form, controls=controls), found.button)


def _filled(form):
    """Gives a value to each field that needs one, and ticks a row where there are rows to choose."""
    filled = {}
    for control in form.controls:
        is_empty = not any(form.data.get(control.name, ()))
        if control.kind == "file":
            filled[control.name] = SimpleUploadedFile("note.md", b"Some words.")
        elif is_empty and (control.required or control.name in ("action", "_selected_action", "chosen", "memories")):
            filler = FILLERS.get(control.kind, "{}").format("swept")
            filled.setdefault(control.name, control.value or next(filter(None, control.options), filler))
    return filled


def _other_values(control):
    """Returns two values that differ from the one on show and from each other. A switch has only one."""
    if control.kind == "select":
        others = [option for option in control.options if option and option != control.value]
        return [*others, None][:2] if others else None
    if control.kind == "checkbox" and control.value == "on":
        return None if control.sent else "on", None
    return {
        "text": ("first", "second"),
        "textarea": ("first", "second"),
        "email": ("first@example.com", "second@example.com"),
        "number": ("41", "42"),
        "date": ("2998-01-01", "2998-01-02"),
    }.get(control.kind)
