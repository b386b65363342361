"""This package gathers, in one call, all that a chat application needs for one turn of a chat."""
