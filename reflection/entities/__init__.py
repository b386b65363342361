"""Entities are a kind of learned data: the people and things that memories and signals are about."""
