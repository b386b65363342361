"""This package removes data for good. `services` erases, `round_deletion` clears, and `retention` deletes by age."""
