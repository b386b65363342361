from django import forms
from django.conf import settings
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy
from django_stubs_ext import StrOrPromise

from memory.admin.base.forms import Form, time_zone_choices, time_zone_field

PASSWORD_RULE = _("At least 8 characters, and not a common one.")


def new_password_field(
    label: StrOrPromise, *, help_text: StrOrPromise = PASSWORD_RULE, required: bool = True
) -> forms.CharField:
    widget = forms.PasswordInput(attrs={"autocomplete": "new-password"})
    return forms.CharField(label=label, strip=False, widget=widget, help_text=help_text, required=required)


class EmailForm(Form):
    email = forms.EmailField(label=_("Email address"), required=False)


class AccountForm(EmailForm):
    timezone = time_zone_field()
    language = forms.ChoiceField(
        label=_("Language"), required=False, choices=[("", _("The browser's")), *settings.LANGUAGES]
    )


class PasswordForm(Form):
    current_password = forms.CharField(label=_("Current password"), strip=False, widget=forms.PasswordInput)
    new_password = new_password_field(_("New password"))


class OpenZoneForm(EmailForm):
    """The time zone starts empty, since one that is filled in beforehand would pass for the person's choice."""

    timezone = forms.TypedChoiceField(
        label=_("Time zone"),
        required=False,
        empty_value=None,
        choices=lambda: [("", _("The browser's, at first login")), *time_zone_choices()],
    )


class RightsForm(OpenZoneForm):
    is_tenant_admin = forms.BooleanField(
        label=_("Tenant admin"),
        required=False,
        help_text=_("Manages people, spaces and applications. Reads content only as a member."),
    )


class NewAccountForm(OpenZoneForm):
    field_order = ["username", "password"]
    username = forms.CharField(label=_("Username"), help_text=_("It may be an email address."))
    password = new_password_field(_("Password"))


class NewPersonForm(NewAccountForm, RightsForm):
    pass


class PersonForm(RightsForm):
    is_active = forms.BooleanField(
        label=pgettext_lazy("account", "Active"),
        required=False,
        help_text=_("Turn this off to end their logins, keys and links at once. Turning it on again brings none back."),
    )
    password = new_password_field(_("New password"), required=False, help_text=_("Leave it empty to keep the old one."))


class TenantForm(Form):
    name = forms.CharField(label=_("Name"))


class NewTenantForm(TenantForm):
    slug = forms.CharField(label=_("Short name"))
    admin_username = forms.CharField(label=_("Username of its first admin"))
    admin_password = new_password_field(_("Password of its first admin"))
