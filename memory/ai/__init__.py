"""This package holds the models that Daybook runs or calls: encoders, and the optional language model."""
