"""How unused memories fade, and what protects them."""
