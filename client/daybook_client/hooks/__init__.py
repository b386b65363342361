"""`daybook hook`: hands an agent its context, and records its turns."""
