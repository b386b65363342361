"""Django finds the subcommands of `daybook` in `commands/`."""
