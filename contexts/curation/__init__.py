"""What people choose for a session to start with: pins, context sets, their ranking and the budget."""
