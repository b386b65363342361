"""The lists through which a lower floor reaches a higher one. `config/apps.py` installs them at start-up."""
