"""This package says who is calling and what they may do: people, spaces, keys, applications and the audit log."""
