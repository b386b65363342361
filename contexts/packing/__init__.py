"""Fits text to a token budget. Pure."""
