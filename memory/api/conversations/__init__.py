"""The routes for streams, conversations, rounds and messages."""
