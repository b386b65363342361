"""Benchmarks of what is learned from conversations, and of how it ages."""
