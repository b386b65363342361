class StartupError(Exception):
    """Daybook can't start. The message is one sentence that tells the operator why."""


def first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
