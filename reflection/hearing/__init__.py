"""Hearing compares new words with the memories and signals in force, and carries out what they change."""
