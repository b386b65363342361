"""Applying a repeated request once."""
