"""Health, and the work still owed."""
