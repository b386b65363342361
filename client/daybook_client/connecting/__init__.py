"""What `daybook connect` writes into the settings of each tool."""
