"""The routes for people, spaces, keys, applications and the audit log."""
