"""Holds the classifier's training sentences, and the script that fits it to them."""
