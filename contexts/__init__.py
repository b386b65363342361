"""What an agent is handed."""
