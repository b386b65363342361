"""This package moves data in bulk. A new importer goes in `imports/readers/`, with a row in `imports/formats.py`.

`imports` reads every format, `exports` writes Daybook's own, `uploads` holds an import's row and file, and `vaults`
syncs a folder of Markdown.
"""
