"""Writes a list as CSV, which a spreadsheet reads without running any of it."""

import csv
import html
import io
from collections.abc import Iterable
from datetime import datetime
from itertools import chain
from typing import Any

from django.contrib.admin.utils import label_for_field, lookup_field
from django.db.models import Model
from django.http import StreamingHttpResponse
from django.utils import timezone, translation
from django.utils.html import strip_tags
from django.utils.http import content_disposition_header
from django.utils.safestring import SafeData
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from memory.core.batching import batched
from memory.language.folding import fold

BATCH = 500
BYTE_ORDER_MARK = "\ufeff"  # Without it, Excel doesn't read UTF-8.


def csv_response(listing: Any, rows: Any, *, name: str) -> StreamingHttpResponse:
    columns = listing.list_display
    headings = [capfirst(str(label_for_field(column, listing.model, listing))) for column in columns]
    first = BYTE_ORDER_MARK + _lines([headings])
    zone, language = timezone.get_current_timezone(), translation.get_language()

    batches = batched(rows.iterator(chunk_size=BATCH), BATCH)

    def next_piece() -> str:
        # This runs after the view has returned, in another thread. The query needs the zone too, for its days.
        with timezone.override(zone), translation.override(language):
            return _lines([_value(listing, row, column) for column in columns] for row in next(batches, ()))

    response = StreamingHttpResponse(chain([first], iter(next_piece, "")), content_type="text/csv; charset=utf-8")
    response["Content-Disposition"] = str(content_disposition_header(True, f"{name} {timezone.localdate()}.csv"))
    return response


def _value(listing: Any, row: Model, column: str) -> object:
    if whole := getattr(listing, f"csv_{column}", None):
        return whole(row)
    field, _attribute, value = lookup_field(column, row, listing)
    return dict(field.flatchoices).get(value, value) if field and getattr(field, "choices", None) else value


def _lines(rows: Iterable[Iterable[object]]) -> str:
    written = io.StringIO()
    # Where the separator is a semicolon, an unquoted one would start a new cell.
    csv.writer(written, quoting=csv.QUOTE_ALL).writerows(map(_cell, row) for row in rows)
    return written.getvalue()


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return _("Yes") if value else _("No")
    if isinstance(value, int | float):
        return str(value)
    if isinstance(value, datetime):
        return f"{timezone.localtime(value):%Y-%m-%d %H:%M:%S}"
    text = "" if value is None else str(value)
    if isinstance(value, SafeData):
        text = " ".join(html.unescape(strip_tags(text)).split())
    is_formula = text.startswith(("\t", "\r", "\n")) or fold(text).lstrip().startswith(("=", "+", "-", "@"))
    return f"'{text}" if is_formula else text
