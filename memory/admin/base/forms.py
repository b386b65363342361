from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar

from django import forms
from django.http import HttpRequest, HttpResponseBase
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise
from unfold import widgets

from memory.admin.base import edits
from memory.admin.base.refusals import explain
from memory.admin.base.sending import BadForm, checked_ticket
from memory.admin.base.site import Crumb, show
from memory.core.errors import Conflict, DaybookError, Invalid, TooLarge
from memory.core.validators import time_zones
from memory.identity.models import Space, User

_STYLED: dict[type[forms.Widget], type[Any]] = {
    forms.TextInput: widgets.UnfoldAdminTextInputWidget,
    forms.EmailInput: widgets.UnfoldAdminEmailInputWidget,
    forms.NumberInput: widgets.UnfoldAdminIntegerFieldWidget,
    forms.PasswordInput: widgets.UnfoldAdminPasswordWidget,
    forms.Textarea: widgets.UnfoldAdminTextareaWidget,
    forms.Select: widgets.UnfoldAdminSelectWidget,
    forms.CheckboxInput: widgets.UnfoldBooleanSwitchWidget,
    forms.CheckboxSelectMultiple: widgets.UnfoldAdminCheckboxSelectMultipleWidget,
}


class Form(forms.Form):
    """A form has plain Django fields in the admin's look. It only parses: the service checks and saves.

    Pass the choices that depend on the actor as `choices={"space": space_choices(...)}`.
    """

    keeps_draft: ClassVar[bool] = True  # A form that only asks a question has nothing to lose.

    def __init__(self, *args: Any, choices: dict[str, Any] | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            if styled := _STYLED.get(type(field.widget)):
                plain, field.widget = field.widget, styled(attrs=field.widget.attrs)
                if isinstance(plain, forms.TextInput):
                    field.widget.input_type = plain.input_type
                if isinstance(plain, forms.Textarea):  # Unfold's template loses a first line that is empty.
                    field.widget.template_name = plain.template_name
                field.widget.is_required = field.required
            if isinstance(field, forms.ChoiceField):
                field.choices = (choices or {}).get(name, field.choices)


class _Button(forms.HiddenInput):
    def value_from_datadict(self, data: Any, files: Any, name: str) -> bool:
        return name in data


def button_field() -> forms.BooleanField:
    """Is true if the button of this name was pressed."""
    return forms.BooleanField(required=False, widget=_Button)


class _AnyValues(forms.MultipleChoiceField):
    def valid_value(self, value: Any) -> bool:
        return True


def list_field() -> forms.MultipleChoiceField:
    """Takes every value sent under its name, such as the ids of ticked rows. The service checks them."""
    return _AnyValues(required=False)


def date_field(**options: Any) -> forms.DateField:
    return forms.DateField(widget=forms.TextInput(attrs={"type": "date"}), **options)


def time_zone_field() -> forms.ChoiceField:
    return forms.ChoiceField(label=_("Time zone"), choices=time_zone_choices)


def time_zone_choices() -> list[tuple[str, str]]:
    return [(zone, zone) for zone in sorted(time_zones())]


def space_choices(spaces: Iterable[Space]) -> list[tuple[str, str]]:
    return [(str(space.id), str(space)) for space in sorted(spaces, key=lambda space: (space.kind, space.name))]


def person_choices(people: Iterable[User]) -> list[tuple[str, str]]:
    return [(name, name) for name in sorted(person.name for person in people)]


def form_page(
    request: HttpRequest,
    form_class: type[Form],
    submit: Callable[[dict[str, Any]], HttpResponseBase | None],
    *,
    title: StrOrPromise,
    button: StrOrPromise = "",
    initial: dict[str, Any] | None = None,
    choices: dict[str, Any] | None = None,
    template: str = "memory/admin/base/form.html",
    **context: Any,
) -> HttpResponseBase:
    """Shows a form, and hands its valid data to `submit`. A service's refusal appears beside its field.

    If `submit` returns None, the form is shown again as it was filled in.
    """
    sent = (request.POST, request.FILES) if request.method == "POST" else ()
    form = form_class(*sent, initial=initial, choices=choices)
    if response := _submitted(form, submit):
        return response
    _ask_for_secrets_again(form)
    return show(request, template, title=title, form=form, button=button or _("Save"), **context)


def edit_page(
    request: HttpRequest,
    form_class: type[Form],
    submit: Callable[[dict[str, Any]], HttpResponseBase],
    *,
    initial: Callable[[], dict[str, Any]],
    locks: Sequence[edits.Lock],
    whole: bool = False,
    approves: Collection[str] = (),
    button: StrOrPromise = "",
    choices: dict[str, Any] | None = None,
    template: str = "memory/admin/base/form.html",
    **context: Any,
) -> HttpResponseBase:
    """Is `form_page` for something that exists. `submit` gets only the fields that the person changed.

    With `whole` it gets the others too, as they are stored now, for a service that replaces everything. A field that
    someone else changed meanwhile is a conflict. `initial` is called once `locks` are held: see `edits.holding`.
    Sending the form `approves` the fields named there as they read, so they conflict even if they were left alone.
    """
    if request.method != "POST":
        return form_page(
            request, form_class, submit, initial=initial(), button=button, choices=choices, template=template, **context
        )
    with edits.holding(locks):
        form, edit = _bind_edit(request, form_class, initial(), choices, approves)
        if edit.conflicts:
            context |= {"conflicts": edit.conflicts, "status": Conflict.status}
            button = _("Save over it")
        elif response := _submitted(form, lambda data: submit(data if whole else {n: data[n] for n in edit.changed})):
            return response
    _ask_for_secrets_again(form)
    return show(request, template, form=form, button=button or _("Save"), **context)


def posted(request: HttpRequest, form_class: type[Form]) -> dict[str, Any]:
    """Returns the data of a small form that is written out in a page, such as a row of buttons."""
    return _valid_data(form_class(request.POST))


@contextmanager
def posted_edit(
    request: HttpRequest, form_class: type[Form], *, initial: Callable[[], dict[str, Any]], locks: Sequence[edits.Lock]
) -> Iterator[dict[str, Any]]:
    """Is `posted` for a small form that edits something, with the checks of `edit_page`. Save inside the block."""
    with edits.holding(locks):
        form, edit = _bind_edit(request, form_class, initial(), None)
        if edit.conflicts:
            raise edits.Stale(edit.conflicts, edit.seen)
        yield _valid_data(form)


def confirm_page(
    request: HttpRequest,
    act: Callable[[], HttpResponseBase],
    *,
    title: StrOrPromise,
    warning: StrOrPromise,
    button: StrOrPromise,
    parent: Crumb,
    counts: Iterable[tuple[StrOrPromise, int]] = (),
) -> HttpResponseBase:
    """Asks before something that can't be undone, with counts of what it will remove."""
    return form_page(
        request,
        Form,
        lambda _data: act(),
        title=title,
        button=button,
        intro=warning,
        parent=parent,
        counts=counts,
        danger=True,
    )


def _bind_edit(
    request: HttpRequest,
    form_class: type[Form],
    initial: dict[str, Any],
    choices: dict[str, Any] | None,
    approves: Collection[str] = (),
) -> tuple[Form, edits.Edit]:
    sent = form_class(request.POST, initial=initial, choices=choices)
    edit = edits.compare(sent, checked_ticket(request).digests, approves)
    return form_class(edit.data, initial=initial, choices=choices), edit


def _valid_data(form: Form) -> dict[str, Any]:
    for name, reasons in form.errors.items():
        label = form.fields[name].label if name in form.fields else None
        raise BadForm(f"{label}: {reasons[0]}" if label else str(reasons[0]))
    return form.cleaned_data


def _submitted(form: Form, submit: Callable[[dict[str, Any]], HttpResponseBase | None]) -> HttpResponseBase | None:
    if form.is_valid():
        try:
            return submit(form.cleaned_data)
        except (Invalid, Conflict, TooLarge) as error:
            _add_error(form, error)
    return None


def _ask_for_secrets_again(form: Form) -> None:
    """A password or a file doesn't come back with its form, and an empty box may mean "keep the old one"."""
    for field in form:
        if form.is_bound and edits.is_secret(field) and field.data and not field.errors:
            is_file = isinstance(field.field, forms.FileField)
            form.add_error(field.name, _("Choose it again.") if is_file else _("Type it again: it wasn't kept."))


def _add_error(form: Form, error: DaybookError) -> None:
    for name, reasons in (error.details or {}).items():
        if name in form.fields and isinstance(reasons, list):
            form.add_error(name, reasons)
    if not form.errors:
        form.add_error(None, explain(error, {}))
