"""Who is calling, and what they may do: tenants, people, spaces, keys, applications and the audit log."""
