"""Conversation memory: streams, rounds and messages."""
