"""Everything that knows a human language belongs here. It needs no database and no model."""
