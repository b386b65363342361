"""The admin's pages for what is learned. `urls.py` lists them."""
