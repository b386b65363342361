"""A space kept as a folder of Markdown files."""
