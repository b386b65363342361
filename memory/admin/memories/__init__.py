"""The pages for memories and their categories."""
