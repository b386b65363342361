"""Encoders are the local and remote models that turn text into vectors and scores."""
