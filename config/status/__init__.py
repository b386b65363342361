"""This package reports the server's health, and the background work that is still owed."""
