from django import forms
from django.utils.translation import gettext_lazy as _

from memory.admin.base.forms import Form, button_field, list_field


class OrderForm(Form):
    """Its `order` is the list as it was dragged, or with one entry moved by its "up" or "down" button."""

    up = forms.CharField(required=False)
    down = forms.CharField(required=False)
    order = list_field()

    def clean_order(self) -> list[str]:
        order: list[str] = self.cleaned_data["order"]
        for button, step in (("up", -1), ("down", 1)):
            if (moved := self.cleaned_data.get(button)) in order:
                place = order.index(moved)
                order.insert(max(place + step, 0), order.pop(place))
        return order


class ScopeActForm(OrderForm):
    pick = forms.CharField(required=False)
    unpin = forms.CharField(required=False)
    attach = forms.CharField(required=False)
    detach = forms.CharField(required=False)
    mute = forms.CharField(required=False)
    unmute = forms.CharField(required=False)
    tokens = button_field()  # Says that the budget's form was sent.


class SetActForm(OrderForm):
    pick = forms.CharField(required=False)
    remove = forms.CharField(required=False)
    name = button_field()  # Says that the name's form was sent.


class BudgetForm(Form):
    tokens = forms.IntegerField(label=_("Tokens"), required=False)
    items = forms.IntegerField(label=_("Items"), required=False)


class SetNameForm(Form):
    name = forms.CharField(label=_("Name"))


class NewSetForm(SetNameForm):
    space = forms.ChoiceField(
        label=_("Home space"), help_text=_("Its members may use the set, and its writers edit it.")
    )


class PinMemoryForm(Form):
    scope = forms.CharField(required=False)


class PinNoteForm(Form):
    """`pin` and `unpin` name a scope."""

    pin = forms.CharField(required=False)
    unpin = forms.CharField(required=False)
    untag = button_field()

    def clean(self) -> None:
        if not any(self.cleaned_data.values()):
            raise forms.ValidationError(_("Choose one."))
