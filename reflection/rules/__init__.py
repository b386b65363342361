"""Learning rules are settings that people make. Each says what to learn from one data source."""
