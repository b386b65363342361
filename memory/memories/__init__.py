"""This package holds memories, which are written or learned statements, and their categories."""
