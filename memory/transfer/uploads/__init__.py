"""This package holds what every format shares: an import's row, its file, and what it must leave out."""
