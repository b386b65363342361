"""The Python client of Daybook."""

from daybook_client.clients import AsyncDaybook, Daybook
from daybook_client.errors import DaybookError, Unreachable

__all__ = ["AsyncDaybook", "Daybook", "DaybookError", "Unreachable"]
