"""Background work: what is owed lives in the database, and the broker only wakes workers."""
