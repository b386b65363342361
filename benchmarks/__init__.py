"""Measurements of a real server. Run one as `python -m benchmarks.NAME`."""
