"""The admin's pages for what is stored. `urls.py` lists them."""
