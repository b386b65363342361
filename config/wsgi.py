from functools import partial
from tempfile import gettempdir

from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from config.runtime.postgresql import heartbeat

_django = get_wsgi_application()
# The URLs are loaded now, so that the first request doesn't pay for importing every view.
get_resolver().url_patterns  # noqa: B018
# `tempfile` chooses a folder by writing to it, which it couldn't once the disk is full.
gettempdir()
heartbeat.watch()

from config.web.entrance import answer  # noqa: E402

application = partial(answer, _django)
