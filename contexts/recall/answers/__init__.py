"""Gathers what each kind of question needs, beyond what a search finds."""
