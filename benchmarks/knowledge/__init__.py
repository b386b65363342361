"""Benchmarks of what outlasts the rounds. `python -m benchmarks.knowledge` runs them."""
