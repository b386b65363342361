"""Categories of memories: their summaries, and muting."""
