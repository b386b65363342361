"""The sample workspace of `daybook demo`. `creating.py` lists its parts."""
