from typing import Any

from drf_spectacular.openapi import AutoSchema


class OperationSchema(AutoSchema):
    def _is_list_view(self, serializer: Any = None) -> bool:
        """Operations state their replies in full, so nothing is to be guessed from the shape of a path."""
        return False

    def _get_request_for_media_type(self, serializer: Any, direction: str = "request") -> Any:
        """A PATCH is checked like any other body: its serializer says which fields are optional."""
        method, self.method = self.method, "POST"
        try:
            return super()._get_request_for_media_type(serializer, direction)  # type: ignore[no-untyped-call]
        finally:
            self.method = method


def only_version_one(endpoints: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Routes that also answer under another prefix are described once."""
    return [endpoint for endpoint in endpoints if endpoint[0].startswith("/api/v1/")]
