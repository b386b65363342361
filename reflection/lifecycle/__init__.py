"""Unused memories fade by stages. This holds the rules, each space's thresholds, and the jobs that apply them."""
