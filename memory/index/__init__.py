"""The search index holds passages, with their terms and vectors. Notes, messages and memories write to it."""
