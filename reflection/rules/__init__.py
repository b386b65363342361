"""Learning rules say what to learn from one data source."""
