"""The page that gets a first agent connected."""
