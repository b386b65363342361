"""This package makes the sample workspace of `daybook demo`."""
