"""Finds and judges the evidence for a question, within the budget of a run."""
