"""Benchmarks of what an agent is handed: session start, context and evidence."""
