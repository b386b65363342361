"""This package holds applications, which are a tenant's own products, and their managed users."""
