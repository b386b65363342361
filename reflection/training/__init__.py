"""The data that the built-in models learn from, and the scripts that train them."""
