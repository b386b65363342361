"""The database backend: Django's own, with a quicker recovery from a restart of the server."""
