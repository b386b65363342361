"""This package defines Daybook's own export, a zip of all that a user owns, and writes it.

`memory.transfer.imports.daybook` reads it back.
"""
