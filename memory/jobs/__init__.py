"""Jobs do background work, in slices of a few seconds. The database holds what is owed; the broker wakes workers."""
