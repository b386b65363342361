"""Everything that knows a human language. It needs no database and no model."""
