"""Measurements of Daybook, by subject. docs/benchmarks.md gives each command and its figures."""
