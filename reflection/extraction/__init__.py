"""Proposes memories and signals from messages, and stores nothing."""
