"""Spaces, memberships and projects."""
