"""Data that comes and goes in bulk: imports, exports and vaults."""
