"""This package records and reads conversations: streams, rounds and messages."""
