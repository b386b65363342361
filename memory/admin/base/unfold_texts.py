"""Unfold ships no translations. Naming its texts here puts the ones that our pages show into our catalogues."""

from django.utils.translation import gettext_noop

TEXTS = (
    gettext_noop("Apply Filters"),
    gettext_noop("Choose file to upload"),
    gettext_noop("Dark"),
    gettext_noop("Go back"),
    gettext_noop("Light"),
    gettext_noop("Run"),
    gettext_noop("Select action"),
    gettext_noop("Select action to run"),
    gettext_noop("Select all rows"),
    gettext_noop("Select record"),
    gettext_noop("Type to search"),
    gettext_noop("Welcome back to"),
)
