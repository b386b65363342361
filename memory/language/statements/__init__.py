"""Tells whether two statements say the same, or one corrects the other."""

from memory.language.statements.conflicts import corrects
from memory.language.statements.reading import Statement, read

__all__ = ["Statement", "corrects", "read"]
