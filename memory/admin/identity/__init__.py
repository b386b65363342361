"""The pages for signing in, people, spaces, keys, applications and the audit log."""
