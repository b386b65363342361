"""The inbox in which people accept, edit or reject what was learned."""
