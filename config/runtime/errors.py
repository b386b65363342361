class StartupError(Exception):
    """Daybook can't start. The message is one sentence that tells the operator why."""
