"""Markdown notes and their revisions."""
