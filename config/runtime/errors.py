from django.core.management import CommandError


class StartupError(CommandError):
    """Daybook can't start. The message is one sentence that tells the operator why."""
