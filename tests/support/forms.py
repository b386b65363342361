"""Reads the forms of a page as a browser would, and posts to the admin with a real ticket."""

from copy import deepcopy
from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import urljoin, urlsplit

from django.contrib.auth import SESSION_KEY
from django.db import transaction
from django.test import Client

from memory.admin.base import tickets


@dataclass
class Control:
    name: str
    kind: str  # An input's type, or "textarea" or "select".
    value: str = ""
    sent: bool = True  # False for a box that isn't ticked.
    required: bool = False
    options: list[str] = field(default_factory=list)
    chosen: list[str] | None = None  # In place of `value`, for a select that takes many.
    suggestions: str = ""  # The address from which a picker gets its options.


@dataclass
class PageForm:
    page: str
    action: str
    attributes: dict
    controls: list[Control] = field(default_factory=list)
    buttons: list[dict] = field(default_factory=list)  # What each adds to the data.

    @property
    def data(self):
        data = {}
        for control in self.controls:
            if control.sent and control.kind != "file":
                data.setdefault(control.name, []).extend([control.value] if control.chosen is None else control.chosen)
        return data

    def send(self, client, **changes):
        """Posts what the page showed, with these changes. None unticks a box."""
        data = {name: value for name, value in (self.data | changes).items() if value is not None}
        return Client.post(client, self.action, data)


class _Reader(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.page, self.forms, self.form, self.open, self.outside = page, [], None, None, []

    def handle_starttag(self, tag, attributes):
        given = {name: value or "" for name, value in attributes}
        name, kind = given.get("name"), given.get("type", "text") if tag == "input" else tag
        if tag == "form" and (given.get("method", "").lower() == "post" or "hx-post" in given):
            self.form = PageForm(self.page, urljoin(self.page, given.get("hx-post") or given.get("action", "")), given)
            self.forms.append(self.form)
        elif tag == "button" and given.get("type", "submit") == "submit":
            button = {name: given.get("value", "")} if name else {}
            if "form" in given:
                self.outside.append((given["form"], button))
            elif self.form:
                self.form.buttons.append(button)
        elif tag in ("input", "textarea", "select") and name and self.form:
            is_box = kind in ("checkbox", "radio")
            value = given.get("value", "on" if is_box else "")
            self.open = Control(name, kind, value, not is_box or "checked" in given, "required" in given)
            if tag == "select" and "multiple" in given:
                self.open.chosen = []
            if "data-ajax--url" in given:
                self.open.suggestions, self.open.required = (
                    given["data-ajax--url"],
                    given["data-allow-clear"] == "false",
                )
            self.form.controls.append(self.open)
        elif tag == "option" and self.open and self.open.kind == "select":
            if self.open.chosen is not None:
                self.open.chosen += [given["value"]] if "selected" in given else []
            elif "selected" in given or not self.open.options:
                self.open.value = given.get("value", "")
            self.open.options.append(given.get("value", ""))

    def handle_data(self, data):
        if self.open and self.open.kind == "textarea":
            self.open.value += data

    def handle_endtag(self, tag):
        if tag == "textarea" and self.open:
            self.open.value = self.open.value.removeprefix("\n").replace("\n", "\r\n")
        if tag in ("textarea", "select"):
            self.open = None
        if tag == "form":
            self.form = None


def forms_in(html, page):
    reader = _Reader(page)
    reader.feed(html)
    for form in reader.forms:
        form.buttons += [button for owner, button in reader.outside if owner == form.attributes.get("id")]
    return reader.forms


def open_form(client, page, having=tickets.FIELD, response=None):
    """Returns the page's own form that has this field. With `response`, it reads that in place of fetching the page."""
    found = [form for form in forms_in((response or client.get(page)).text, page) if not is_chrome(form)]
    return next(form for form in found if any(control.name == having for control in form.controls))


def is_chrome(form):
    """Every page has these."""
    return form.action in ("/admin/logout/", "/admin/account/zone/")


class AdminClient(Client):
    """Posts as if it had just opened the form."""

    def post(self, path, data=None, *args, **options):
        if isinstance(data or {}, dict) and "content_type" not in options and tickets.FIELD not in (data or {}):
            data = {**(data or {}), tickets.FIELD: self._ticket(str(path), set(data or {}), options.get("headers"))}
        return super().post(path, data, *args, **options)

    def _ticket(self, path, names, headers):
        reader = Client(raise_request_exception=False, **self.defaults)
        reader.cookies = deepcopy(self.cookies)  # So that the messages in them stay unread.
        with transaction.atomic():  # The look leaves no trace, as in the audit log.
            page = reader.get(path, headers=headers)
            transaction.set_rollback(True)
        for form in forms_in(page.text, path) if page.get("Content-Type", "").startswith("text/html") else ():
            is_same = urlsplit(form.action).path == urlsplit(path).path
            if (
                is_same
                and (not names or names & {control.name for control in form.controls})
                and tickets.FIELD in form.data
            ):
                return form.data[tickets.FIELD][0]
        return tickets.Ticket(self.session.get(SESSION_KEY, ""), path).signed()
