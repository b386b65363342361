"""Profile lines are a kind of learned data: what an agent should know about its user in every session."""
