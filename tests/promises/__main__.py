"""At a release, writes the committed copies of what is promised."""

import os

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
django.setup()

from tests.promises import interface, names  # noqa: E402

for promise in (interface, names):
    promise.RELEASED.write_text("\n".join(promise.current()) + "\n")
