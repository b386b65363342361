"""The reflect job decides when a conversation is read, and stores each kind of learned data that is found in it."""
