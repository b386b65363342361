"""The pages on which people curate context."""
