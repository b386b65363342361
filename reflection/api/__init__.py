"""The REST routes for what is learned. `urls.py` lists them."""
