"""Auto Dream merges related memories without losing anything. It holds the runs, their log and their undo."""
