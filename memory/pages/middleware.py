from django.conf import settings
from django.http import HttpRequest
from django.middleware.locale import LocaleMiddleware
from django.utils import translation


class PageLocaleMiddleware(LocaleMiddleware):
    """Pages follow the browser's language. Programs get English, so that they read the same bytes everywhere."""

    def process_request(self, request: HttpRequest) -> None:
        if "Authorization" in request.headers:
            translation.activate(settings.LANGUAGE_CODE)
        else:
            super().process_request(request)
