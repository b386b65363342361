"""The REST routes for what agents are handed. `urls.py` lists them."""
