"""Recall answers a query with dated, sourced excerpts, within a token budget."""
