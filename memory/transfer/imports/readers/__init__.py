"""Each format has its reader here, and a row in `imports/formats.py`, which says what a reader must do.

For chats in JSON, build a `chats.ChatReader`, as `claude_code.py` does. For other files, follow `markdown.py`.
"""
