from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import reverse, reverse_lazy
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise
from unfold.widgets import UnfoldAdminFileFieldWidget

from memory.admin.base.columns import labelled, space_title
from memory.admin.base.forms import Form, confirm_page, form_page, space_choices
from memory.admin.base.lists import ScopedList, SpaceFilter
from memory.admin.base.site import Crumb, show
from memory.identity import access
from memory.identity.access import Actor
from memory.transfer.exports import services as exports
from memory.transfer.imports import services as imports
from memory.transfer.imports.formats import FORMATS
from memory.transfer.uploads.models import Import

IMPORTS: Crumb = (_("Imports"), reverse_lazy("admin:memory_import_changelist"))


class ImportForm(Form):
    file = forms.FileField(
        label=_("File"),
        widget=UnfoldAdminFileFieldWidget,
        help_text=_("Daybook tells the format from the content. Importing a file again adds only what is new."),
    )
    space = forms.ChoiceField(label=_("Space"), help_text=_("Every member of a shared space can read what goes in."))
    me = forms.CharField(
        label=_("Your name in the transcript"),
        required=False,
        help_text=_("For a transcript of several people: only what this speaker said shapes your profile."),
    )


class ImportList(ScopedList):
    list_display = ["name", "state", "kind", "space", "messages", "notes", "error_count", "user", "created_at"]
    list_filter = [SpaceFilter, "status"]
    search_fields = ["name", "format_title", "space_title", "user__username"]
    detail_page, add_page, add_label = "import", "import_add", _("Import a file")
    empty_hint = _("Bring in your ChatGPT or Claude history, Claude Code sessions, a transcript or a Markdown vault.")

    def rows(self, actor: Actor) -> QuerySet[Import]:
        labels = {name: each.label for name, each in FORMATS.items()}
        return imports.list_imports(actor).annotate(format_title=labelled("format", labels), space_title=space_title())

    @admin.display(description=_("status"), ordering="status")
    def state(self, upload: Import) -> str:
        return render_to_string("memory/admin/transfer/status.html", {"upload": upload})

    @admin.display(description=_("format"), ordering="format_title")
    def kind(self, upload: Import) -> StrOrPromise:
        return FORMATS[upload.format].label


def add_import(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    def submit(data: dict[str, Any]) -> HttpResponseBase:
        return redirect("admin:import", imports.start_import(actor, name=data["file"].name, **data).id)

    return form_page(
        request,
        ImportForm,
        submit,
        title=_("Import a file"),
        button=_("Import"),
        parent=IMPORTS,
        choices={"space": space_choices(access.writable_spaces(actor))},
        template="memory/admin/transfer/add.html",
    )


def follow_import(request: HttpRequest, actor: Actor, import_id: str) -> HttpResponseBase:
    upload = imports.get_import(actor, import_id=import_id)
    is_poll = "HX-Request" in request.headers
    return show(
        request,
        "memory/admin/transfer/progress.html" if is_poll else "memory/admin/transfer/import.html",
        title=upload.name,
        parent=IMPORTS,
        upload=upload,
        format=FORMATS[upload.format].label,
        may_stop=not upload.finished_at and access.may_write_in(actor, upload.space_id),
    )


def stop_import(request: HttpRequest, actor: Actor, import_id: str) -> HttpResponseBase:
    def stop() -> HttpResponseBase:
        return redirect("admin:import", imports.stop_import(actor, import_id=import_id).id)

    upload = access.get_writable(actor, Import, import_id)
    return confirm_page(
        request,
        stop,
        title=_("Stop this import"),
        warning=_("What has gone in stays. Importing the file again adds the rest."),
        button=_("Stop"),
        parent=(upload.name, reverse("admin:import", args=[upload.id])),
    )


def export_own(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    return exports.export_own(actor).as_download()


def export_managed_user(request: HttpRequest, actor: Actor, user_id: str) -> HttpResponseBase:
    user = access.get(access.visible_managed_users(actor), user_id)
    export = exports.export_managed_user(actor, application_id=str(user.application_id), external_id=user.external_id)
    return export.as_download()
