"""The REST routes for what is stored. `urls.py` lists them."""
