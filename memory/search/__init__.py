"""Search picks the passages that an actor may see, ranks them and reads the hits. It starts at `services.search`.

A new ranking feature goes in `ranking/features.py`, and a new filter in `filters.py`.
"""
