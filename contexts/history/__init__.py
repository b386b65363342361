"""A conversation as text for a prompt: its last rounds verbatim, and summaries of those before."""
