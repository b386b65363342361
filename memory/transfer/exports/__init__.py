"""Everything that a user owns as one zip, and the way back from it."""
