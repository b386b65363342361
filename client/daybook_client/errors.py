from typing import Any


class DaybookError(Exception):
    """A refusal or a failure, with the API's `status`, `code` and `details`."""

    def __init__(
        self,
        message: str,
        *,
        status: int = 0,
        code: str = "",
        details: dict[str, Any] | None = None,
        retry_after: float = 0,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.details = details or {}
        self.retry_after = retry_after


class Unreachable(DaybookError):
    """No answer came. It never means that nothing is stored."""
