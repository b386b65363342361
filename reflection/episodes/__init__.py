"""Makes episodes from the rounds that have been reflected on. `memory.episodes` keeps them."""
