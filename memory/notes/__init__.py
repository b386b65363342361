"""This package holds Markdown notes and their revisions."""
