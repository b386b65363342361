from django import forms
from django.utils.translation import gettext_lazy as _

from memory.admin.base.forms import Form
from memory.notes import tags
from memory.notes.markup import unix_lines


class NoteForm(Form):
    title = forms.CharField(label=_("Title"), required=False)
    body = forms.CharField(
        label=_("Text"),
        required=False,
        strip=False,
        widget=forms.Textarea(attrs={"rows": 18}),
        help_text=_("Markdown. Link to another note with [[its name]]."),
    )
    tags = forms.CharField(
        label=_("Tags"),
        required=False,
        help_text=_(
            "Separated by commas. The tag always-load pins a note to its project or, in your personal space and "
            "outside any project, to all your sessions."
        ),
    )
    space = forms.ChoiceField(label=_("Space"))
    path = forms.CharField(
        label=_("Path"),
        required=False,
        help_text=_("A file such as projects/website/plan.md, or a folder ending in /. Optional."),
    )
    front_matter = forms.CharField(
        label=_("Properties"),
        required=False,
        strip=False,
        widget=forms.Textarea(attrs={"rows": 3}),
        help_text=_("YAML front matter, such as “status: draft”."),
    )

    def clean_body(self) -> str:
        """Browsers send every line break as CRLF."""
        return unix_lines(self.cleaned_data["body"])

    def clean_tags(self) -> list[str]:
        return tags.split(self.cleaned_data["tags"] + ",")


class NoteActForm(Form):
    act = forms.ChoiceField(choices=[(act, act) for act in ("trash", "restore")])
    version = forms.IntegerField(required=False, min_value=1, max_value=2**31 - 1)
