"""This package runs Daybook's processes: the embedded PostgreSQL and Valkey, the web server, the worker and beat."""
