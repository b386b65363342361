"""The snippets and the client download with which a person connects an agent."""
