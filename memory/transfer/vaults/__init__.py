"""This package syncs a space with a vault, which is a folder of Markdown files."""
