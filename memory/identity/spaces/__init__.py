"""This package holds spaces, their members, their policies and their projects."""
