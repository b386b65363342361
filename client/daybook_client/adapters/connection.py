from daybook_client.clients import Daybook


def connect(client: Daybook | None) -> Daybook:
    """Async methods call it in a thread. Unlike an async client, it then serves any number of event loops."""
    if not isinstance(client, Daybook | None):
        raise TypeError("An adapter takes a Daybook client, even for its async methods.")
    return client or Daybook()
