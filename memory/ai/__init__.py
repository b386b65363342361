"""The models that Daybook runs or calls: encoders for search, and the optional language model."""
