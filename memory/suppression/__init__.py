"""Keyed hashes of what was erased or rejected, so that it isn't stored again."""
