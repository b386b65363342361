"""Hosted connectors use OAuth. A consent is an agent key with no secret, so it is listed and revoked like one."""
