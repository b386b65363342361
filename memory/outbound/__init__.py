"""Calls to outside services, any of which may hang."""
