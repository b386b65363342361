"""Foresight: deadlines, follow-ups, reminders, risks and opportunities."""
