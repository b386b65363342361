"""All that a chat application needs for one turn, in one call."""
