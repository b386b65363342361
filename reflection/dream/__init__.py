"""Auto Dream: merges related memories without losing anything, with a log and an undo."""
