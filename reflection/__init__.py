"""What is learned from conversations, and how it is forgotten."""
