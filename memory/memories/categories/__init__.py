"""This package lists, summarises and mutes the categories of memories."""
