"""This package holds tenants, their users, and logging in with a password."""
