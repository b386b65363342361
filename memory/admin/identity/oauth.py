from typing import Any
from urllib.parse import urlsplit

from django import forms
from django.db import transaction
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from oauth2_provider.forms import AllowForm
from oauth2_provider.models import Application
from oauth2_provider.views import AuthorizationView

from memory.admin.base.forms import Form, posted, space_choices
from memory.admin.base.sending import shown_once
from memory.admin.base.site import person_of, site, take_form
from memory.admin.identity.keys import KEYS
from memory.identity import access
from memory.identity.keys import list_keys
from memory.identity.oauth import services


class ClientForm(Form):
    client_id = forms.CharField(required=False)


class ConsentForm(AllowForm):
    may_write = forms.BooleanField(required=False)
    spaces = forms.MultipleChoiceField(required=False)

    def clean(self) -> dict[str, Any]:
        data: dict[str, Any] = super().clean()
        if data.get("allow") and not data.get("spaces"):
            raise forms.ValidationError(_("Choose at least one space."))
        return data


class ConsentView(AuthorizationView):
    template_name = "memory/admin/identity/oauth/consent.html"
    form_class = ConsentForm

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        answer = super().post

        def decide() -> HttpResponseBase:
            self.client = get_object_or_404(Application, **posted(request, ClientForm))
            response: HttpResponseBase = answer(request, *args, **kwargs)
            # The redirect holds the client's code.
            return shown_once(response, then=KEYS[1]) if self.success_url else response

        return take_form(request, decide)

    def get_initial(self) -> dict[str, Any]:
        """Consenting again replaces the earlier consent, so it starts from that one's choices."""
        initial, actor = super().get_initial(), person_of(self.request)
        earlier = list_keys(actor).filter(user=actor.user, oauth_client_id=initial["client_id"] or None).first()
        spaces = earlier.space_ids if earlier and earlier.space_ids is not None else [actor.user.personal_space_id]
        return {**initial, "spaces": list(map(str, spaces)), "may_write": not earlier or earlier.scope == "write"}

    def get_form(self, form_class: Any = None) -> Any:
        form = super().get_form(form_class)
        form.fields["spaces"].choices = space_choices(access.readable_spaces(person_of(self.request)))
        return form

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        client = context.get("application") or self.client
        form = context["form"]
        return {
            **super().get_context_data(**context),
            "client_name": services.client_name(client),
            "returns_to": urlsplit(form["redirect_uri"].value() or "").netloc,
            "asks_to_write": "write" in (form["scope"].value() or "").split(),
        }

    def render_to_response(self, context: dict[str, Any], **options: Any) -> Any:
        return super().render_to_response({**site.each_context(self.request), **context}, **options)

    @transaction.atomic
    def form_valid(self, form: ConsentForm) -> Any:
        data = form.cleaned_data
        scope = "write" if data["may_write"] and "write" in data["scope"].split() else "read"
        data["scope"] = "read write" if scope == "write" else "read"
        response = super().form_valid(form)
        if self.success_url:  # The toolkit accepted the request, and made its code.
            services.consent(person_of(self.request), client=self.client, scope=scope, spaces=data["spaces"])
        return response
