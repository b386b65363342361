"""Many clients at once, with faults and stalls. `run` is the command."""
