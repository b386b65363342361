"""The pages for notes and their revisions."""
