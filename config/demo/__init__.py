"""The sample workspace of `daybook demo`. Each subject adds its part from its `demo` module."""
