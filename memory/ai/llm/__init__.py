"""This package is the one gateway to the optional language model, and it counts the requests."""
