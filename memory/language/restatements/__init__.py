"""Finds where a text repeats a statement, so that erasure can blank it."""
