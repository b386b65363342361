"""This package reads Daybook's own export back into a personal space. Start at `importer.py`."""
