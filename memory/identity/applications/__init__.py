"""A tenant's own products and their managed users."""
