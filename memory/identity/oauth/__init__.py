"""OAuth for hosted connectors. A consent is an agent key with no secret, so it is listed and revoked like any other."""
