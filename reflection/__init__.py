"""What is learned from conversations, and how it is forgotten.

`extraction` proposes and `learning` stores. Memories go to `memory.memories`. Every other kind of learned data has a
package here, as `signals` and `profile` do, with its models, services and `erasing` hooks. A new kind gets one beside
them: `learning/saving.py` writes to it, and this app's `models.py` and `config/wiring/` list it.
"""
