from collections.abc import Callable, Iterable
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponseBase
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise
from unfold import widgets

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

    def __init__(self, *args: Any, choices: dict[str, Any] | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for name, field in self.fields.items():
            if styled := _STYLED.get(type(field.widget)):
                plain, field.widget = field.widget, styled(attrs=field.widget.attrs)
                if isinstance(plain, forms.TextInput):
                    field.widget.input_type = plain.input_type
                field.widget.is_required = field.required
            if isinstance(field, forms.ChoiceField):
                field.choices = (choices or {}).get(name, field.choices)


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
    submit: Callable[[dict[str, Any]], HttpResponseBase],
    *,
    title: StrOrPromise,
    button: StrOrPromise = "",
    initial: dict[str, Any] | None = None,
    choices: dict[str, Any] | None = None,
    template: str = "memory/admin/base/form.html",
    **context: Any,
) -> HttpResponseBase:
    """Shows a form, and hands its valid data to `submit`. A service's refusal appears beside its field."""
    posted = request.method == "POST"
    form = form_class(
        request.POST if posted else None, request.FILES if posted else None, initial=initial, choices=choices
    )
    if form.is_valid():
        try:
            return submit(form.cleaned_data)
        except (Invalid, Conflict, TooLarge) as error:
            _add_error(form, error)
    return show(request, template, title=title, form=form, button=button or _("Save"), **context)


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


def _add_error(form: Form, error: DaybookError) -> None:
    for name, reasons in (error.details or {}).items():
        if name in form.fields and isinstance(reasons, list):
            form.add_error(name, reasons)
    if not form.errors:
        form.add_error(None, error.message)
