"""The reflect job: what is learned from conversations, and when."""
