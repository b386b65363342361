"""Benchmarks of imports and vault sync."""
