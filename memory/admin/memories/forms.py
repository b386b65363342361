from django import forms
from django.utils.translation import gettext_lazy as _

from memory.admin.base.forms import Form, button_field, date_field
from memory.memories.events import LONGEST_UNIT
from memory.memories.models import Memory


class StatementForm(Form):
    text = forms.CharField(
        label=_("Text"),
        widget=forms.Textarea(attrs={"rows": 3, "dir": "auto"}),
        help_text=_("One statement that will still make sense on its own."),
    )


class NewMemoryForm(StatementForm):
    kind = forms.ChoiceField(label=_("Kind"), required=False, choices=[("", _("Guess it")), *Memory.Kind.choices])
    category = forms.CharField(label=_("Category"), required=False, help_text=_("Left empty, it follows the kind."))
    space = forms.ChoiceField(label=_("Space"))
    project = forms.ChoiceField(label=_("Project"), required=False)


class MemoryForm(StatementForm):
    kind = forms.ChoiceField(label=_("Kind"), choices=Memory.Kind.choices)
    category = forms.CharField(label=_("Category"))


class LessonForm(MemoryForm):
    severity = forms.ChoiceField(
        label=_("Severity"),
        choices=Memory.Severity.choices,
        help_text=_("High for an outage, a loss or a breach. Such a lesson isn't forgotten for a year."),
    )


class EventForm(MemoryForm):
    happened_on = date_field(label=_("Happened on"))
    amount = forms.DecimalField(
        label=_("Amount"),
        required=False,
        max_digits=19,
        decimal_places=4,
        help_text=_("If you change only the text, the day and the amount are read from it again."),
    )
    unit = forms.CharField(
        label=_("Unit"),
        required=False,
        max_length=LONGEST_UNIT,
        help_text=_("Such as GBP or km. Amounts of one unit are added up."),
    )


class MemoryActForm(Form):
    act = forms.CharField(required=False)
    version = forms.IntegerField(required=False, min_value=1, max_value=2**31 - 1)


class MuteForm(Form):
    unmute = button_field()


class ShareForm(Form):
    place = forms.ChoiceField(label=_("Share with"))
