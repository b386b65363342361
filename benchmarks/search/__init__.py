"""Benchmarks of search, and the fitting of its ranker."""
