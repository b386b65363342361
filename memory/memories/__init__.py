"""Learned statements, in categories."""
