"""This package stands between a client's socket and Django, so that Django never waits for a client."""
