"""The admin's pages for what agents are handed. `urls.py` lists them."""
