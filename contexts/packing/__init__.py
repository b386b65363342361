"""Packing fits text to a token budget, and does no I/O."""
