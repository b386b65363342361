"""Removing data for good."""
