"""This database backend is Django's own, made to cope with a server that restarts, hangs or runs out of disk."""
