"""The first migration names this module, and a released migration can't be edited."""

from memory.index.schema import LogsRemovals, TransactionId

__all__ = ["LogsRemovals", "TransactionId"]
