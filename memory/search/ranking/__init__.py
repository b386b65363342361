"""Ranking, free of I/O: the same code serves requests and fits the weights."""
