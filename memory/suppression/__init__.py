"""Remembers what was erased or rejected, by keyed hash or by id, so that it isn't stored or restored again."""
