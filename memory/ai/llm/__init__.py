"""The one gateway to an optional language model."""
