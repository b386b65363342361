"""Commands that need only the client. Each module has `HELP`, `add_arguments(parser)` and `run(args) -> int`."""
