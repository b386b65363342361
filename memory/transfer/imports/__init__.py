"""This package imports an uploaded file. To add a format, write a module in `readers/` and list it in `formats.py`.

`services` takes the upload. The job in `tasks` reads it in batches, which `writers` stores.
"""
