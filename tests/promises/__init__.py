"""Programs keep working, and stored data opens."""
