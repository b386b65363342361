"""Dated, sourced evidence for a query, within a budget."""
