"""The context that a session starts with."""
