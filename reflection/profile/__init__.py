"""What an agent should know about its user in every session."""
